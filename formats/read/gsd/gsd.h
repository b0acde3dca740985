// GSD files of HOOMD-blue's schema.
#pragma once

#include "formats/read/reader.h"

ReaderProbe gsd_probe;
ReaderOpen gsd_open;

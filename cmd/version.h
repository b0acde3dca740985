#pragma once

#define CIRCLER_VERSION "2.0.0"

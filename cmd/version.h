#pragma once

#define CIRCLER_VERSION "1.0.0"

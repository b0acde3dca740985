// Videos: the command by which the ffmpeg program encodes raw frames.
#pragma once

#include "formats/write/writer.h"

#define VIDEO_PROGRAM "ffmpeg"
// A GIF holds no longer delay, and Matroska no shorter one.
#define VIDEO_LEAST_FPS 0.01
#define VIDEO_MOST_FPS 1000.0

extern const VideoFormat video_mp4, video_mov, video_mkv, video_webm, video_gif;

typedef struct {
    uint32_t width, height, channels;
    uint64_t count; // 0 where it is unknown
    double fps;
} VideoFrames;

// Must not be copied, since the arguments point into it.
typedef struct {
    const char *arguments[64]; // ending with NULL
    char text[1024];           // those, each with its zero
} VideoCommand;

// The program reads the frames from its standard input, and writes to its standard output, so it
// sees no text of the user's. `can_seek` says that the latter is an empty regular file.
// Reports what the format cannot keep as it is.
void video_command(VideoCommand *command, const VideoFormat *format, VideoFrames frames,
                   bool can_seek, const Reporter *reporter);

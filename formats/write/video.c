#include "formats/write/video.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    const char *pixel_format; // NULL for a palette
    const char *options;
} VideoCodec;

struct VideoFormat {
    const char *muxer;
    const VideoCodec *opaque, *transparent;
    const char *file_options, *stream_options;
};

// yuv420p is what every player shows.
static const VideoCodec H264 = {"yuv420p", "-c:v libx264 -preset faster -crf 18"};
#define VP9_OPTIONS "-c:v libvpx-vp9 -cpu-used 4 -row-mt 1 -crf 24 -b:v 0"
static const VideoCodec VP9 = {"yuv420p", VP9_OPTIONS};
static const VideoCodec VP9_WITH_ALPHA = {"yuva420p", VP9_OPTIONS};
static const VideoCodec PRORES = {"yuva444p10le", "-c:v prores_ks -profile:v 4444"};
static const VideoCodec GIF = {NULL, "-loop 0"};

// With its index first, a file plays while it is being downloaded. A stream cannot go back for
// that.
#define INDEX_FIRST "-movflags +faststart+write_colr"
#define FRAGMENTED "-movflags +frag_keyframe+delay_moov+write_colr"

const VideoFormat video_mp4 = {"mp4", &H264, NULL, INDEX_FIRST, FRAGMENTED};
const VideoFormat video_mov = {"mov", &H264, &PRORES, INDEX_FIRST, FRAGMENTED};
const VideoFormat video_mkv = {"matroska", &H264, &VP9_WITH_ALPHA, "", ""};
const VideoFormat video_webm = {"webm", &VP9, &VP9_WITH_ALPHA, "", ""};
const VideoFormat video_gif = {"gif", &GIF, &GIF, "", ""};

// Browsers show a GIF's frame for a tenth of a second where it asks for less than a fiftieth.
enum { GIF_MOST_FPS = 50 };
// To give all frames one palette, ffmpeg holds them all, in 4 bytes a pixel.
enum { MOST_PIXELS_FOR_ONE_PALETTE = 256 << 20 };

enum { FILTER_SIZE = 512 };

static void prepare_palette(char filter[FILTER_SIZE], VideoFrames *frames,
                            const Reporter *reporter) {
    if (frames->fps > GIF_MOST_FPS) {
        report_notice(reporter, NOTICE_WARNING,
                      "a GIF plays at most %d frames a second, so this one is slowed from %g; to "
                      "keep the speed, leave frames out, as in --frames ::%u --fps %g",
                      GIF_MOST_FPS, frames->fps, (unsigned)ceil(frames->fps / GIF_MOST_FPS),
                      frames->fps / ceil(frames->fps / GIF_MOST_FPS));
        frames->fps = GIF_MOST_FPS;
    }
    if (frames->channels == 4)
        report_notice(reporter, NOTICE_WARNING,
                      "a GIF has no partial transparency, so pixels that are under half opaque "
                      "vanish; .webm and .mov keep them");
    const uint64_t most = MOST_PIXELS_FOR_ONE_PALETTE / ((uint64_t)frames->width * frames->height);
    const bool has_one = frames->count > 0 && frames->count <= most;
    // Ordered dithering holds still from frame to frame, where error diffusion would shimmer.
    (void)snprintf(filter, FILTER_SIZE,
                   "split[a][b];[a]palettegen=stats_mode=%s[palette];"
                   "[b][palette]paletteuse=dither=bayer:bayer_scale=5:new=%d",
                   has_one ? "full" : "single", !has_one);
}

// Left to itself, ffmpeg converts by BT.601 and sets no tag, and players then assume BT.709.
#define TO_BT709 "scale=out_color_matrix=bt709:out_range=tv:flags=accurate_rnd+full_chroma_int"
// Older releases take the tags from the options, and newer ones from the frames.
#define BT709_FRAMES "setparams=range=tv:colorspace=bt709:color_primaries=bt709:color_trc=bt709"
#define BT709_OPTIONS "-color_range tv -colorspace bt709 -color_primaries bt709 -color_trc bt709"

static void prepare_yuv(char filter[FILTER_SIZE], const VideoCodec *codec, VideoFrames frames,
                        const Reporter *reporter) {
    const uint32_t right = frames.width % 2, bottom = frames.height % 2;
    char padding[FILTER_SIZE / 4] = "";
    if (right || bottom) {
        report_notice(reporter, NOTICE_NOTE,
                      "a video needs an even width and height, so the frames' edge is repeated to "
                      "make %u x %u",
                      frames.width + right, frames.height + bottom);
        (void)snprintf(padding, sizeof padding,
                       "format=%s,pad=iw+%u:ih+%u,fillborders=right=%u:bottom=%u:mode=smear,",
                       frames.channels == 4 ? "gbrap" : "gbrp", right, bottom, right, bottom);
    }
    (void)snprintf(filter, FILTER_SIZE, "%s" TO_BT709 ",format=%s," BT709_FRAMES " " BT709_OPTIONS,
                   padding, codec->pixel_format);
}

void video_command(VideoCommand *command, const VideoFormat *format, VideoFrames frames,
                   bool can_seek, const Reporter *reporter) {
    const VideoCodec *codec = frames.channels == 4 ? format->transparent : format->opaque;
    char filter[FILTER_SIZE];
    if (codec->pixel_format)
        prepare_yuv(filter, codec, frames, reporter);
    else
        prepare_palette(filter, &frames, reporter);

    // Without -xerror, ffmpeg succeeds where the disk fills as it ends the file. With bitexact, the
    // same frames give the same file.
    *command = (VideoCommand){0};
    (void)snprintf(command->text, sizeof command->text,
                   VIDEO_PROGRAM " -nostdin -loglevel error -xerror -f rawvideo -pixel_format %s "
                                 "-video_size %ux%u -framerate %.12g -i pipe:0 -vf %s %s "
                                 "-fflags +bitexact -f %s %s -y %s",
                   frames.channels == 4 ? "rgba" : "rgb24", frames.width, frames.height, frames.fps,
                   filter, codec->options, format->muxer,
                   can_seek ? format->file_options : format->stream_options,
                   can_seek ? "file:/dev/fd/1" : "pipe:1");
    char *rest = NULL;
    for (size_t i = 0; i + 1 < COUNT_OF(command->arguments); i++)
        command->arguments[i] = strtok_r(i == 0 ? command->text : NULL, " ", &rest);
}

#include "scenes/overlay/font.h"

#include <pthread.h>
#include <setjmp.h>
#include <stdlib.h>

#include "kernels/core/canvas.h"
#include "kernels/core/memory.h"
#include "kernels/core/portable_math.h"

// Where Debian and Ubuntu keep it. Elsewhere, define it in CPPFLAGS.
#ifndef FONT_FILE
#define FONT_FILE "/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf"
#endif

__asm__(".pushsection .rodata\n"
        "embedded_font: .incbin \"" FONT_FILE "\"\n"
        ".popsection");
extern const unsigned char embedded_font[] __attribute__((visibility("hidden")));

// The rasteriser is compiled here, with the flags that round alike everywhere. It trusts its input,
// so it must never be given another font.
static void *scratch_allocate(size_t size, Font *font);
#define STBTT_malloc(size, font) scratch_allocate(size, font)
#define STBTT_free(block, font) ((void)(block), (void)(font))
#define STBTT_STATIC
#define STB_TRUETYPE_IMPLEMENTATION
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-function"
#include <stb/stb_truetype.h>
#pragma GCC diagnostic pop

enum { BUCKETS = 512 };
enum { HALO_THRESHOLD = 64 }; // a pixel with this coverage counts as part of the shape

typedef struct CachedGlyph {
    struct CachedGlyph *next;
    GlyphRequest request;
    GlyphImage *image;
} CachedGlyph;

typedef union ScratchBlock {
    union ScratchBlock *next;
    max_align_t alignment;
} ScratchBlock;

struct Font {
    stbtt_fontinfo outlines;
    pthread_mutex_t lock; // over all below
    CachedGlyph *buckets[BUCKETS];
    ScratchBlock *scratch; // what the glyph being rasterised has taken
    jmp_buf out_of_memory;
};

// stb_truetype does not check all of its allocations, so one that fails never returns to it.
static void *scratch_allocate(size_t size, Font *font) {
    ScratchBlock *block = malloc(sizeof *block + size);
    if (!block)
        longjmp(font->out_of_memory, 1);
    block->next = font->scratch;
    font->scratch = block;
    return block + 1;
}

static void scratch_free(Font *font) {
    for (ScratchBlock *block; (block = font->scratch); free(block))
        font->scratch = block->next;
}

Font *font_open(Error *error) {
    Font *font = memory_zeroed(1, sizeof *font, error);
    if (!font)
        return NULL;
    font->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    font->outlines.userdata = font;
    if (stbtt_InitFont(&font->outlines, embedded_font, 0))
        return font;
    error_format(error, false, "this circler was built with a damaged font: " FONT_FILE);
    free(font);
    return NULL;
}

void font_close(Font *font) {
    for (size_t i = 0; font && i < BUCKETS; i++)
        for (CachedGlyph *cached; (cached = font->buckets[i]); free(cached)) {
            font->buckets[i] = cached->next;
            free(cached->image);
        }
    free(font);
}

int32_t font_glyph(const Font *font, int32_t character) {
    return stbtt_FindGlyphIndex(&font->outlines, character);
}

int32_t font_advance(const Font *font, int32_t glyph) {
    int advance = 0;
    stbtt_GetGlyphHMetrics(&font->outlines, glyph, &advance, NULL);
    return advance;
}

int32_t font_kerning(const Font *font, int32_t first, int32_t second) {
    return stbtt_GetGlyphKernAdvance(&font->outlines, first, second);
}

// Covers all within `halo` of the shape. The distance is found along rows, and then across them.
static void widen_shape(Font *font, GlyphImage *image, int32_t halo) {
    const ptrdiff_t width = image->width, height = image->height;
    uint16_t *gaps = scratch_allocate((size_t)(width * height) * sizeof *gaps, font);
    for (ptrdiff_t start = 0; start < width * height; start += width) {
        int32_t gap = halo + 1;
        for (ptrdiff_t i = start; i < start + width; i++) {
            gap = image->coverage[i] >= HALO_THRESHOLD ? 0 : MIN_OF(gap + 1, halo + 1);
            gaps[i] = (uint16_t)gap;
        }
        for (ptrdiff_t i = start + width - 1; i > start; i--)
            gaps[i - 1] = (uint16_t)MIN_OF(gaps[i - 1], gaps[i] + 1);
    }
    for (ptrdiff_t row = 0; row < height; row++)
        for (ptrdiff_t column = 0; column < width; column++) {
            ptrdiff_t nearest = PTRDIFF_MAX;
            for (ptrdiff_t at = MAX_OF(row - halo, 0); at < MIN_OF(row + halo + 1, height); at++) {
                const ptrdiff_t gap = gaps[at * width + column];
                nearest = MIN_OF(nearest, gap * gap + (at - row) * (at - row));
            }
            const float inside = (float)halo + 0.75F - sqrtf((float)nearest);
            image->coverage[row * width + column] = (uint8_t)(255 * float_clamp(inside, 0, 1));
        }
}

static bool rasterise(Font *font, GlyphRequest request, GlyphImage *image, Error *error) {
    if (setjmp(font->out_of_memory))
        return error_set(error, "out of memory for drawing text");
    const float scale = (float)request.size / FONT_CAPITAL;
    const int32_t halo = request.halo;
    stbtt_MakeGlyphBitmapSubpixel(&font->outlines, &image->coverage[halo * image->width + halo],
                                  image->width - 2 * halo, image->height - 2 * halo, image->width,
                                  scale, scale, (float)request.shift / GLYPH_SHIFTS, 0,
                                  request.glyph);
    if (halo > 0)
        widen_shape(font, image, halo);
    return true;
}

static GlyphImage *image_make(Font *font, GlyphRequest request, Error *error) {
    const float scale = (float)request.size / FONT_CAPITAL;
    int left = 0, top = 0, right = 0, bottom = 0;
    stbtt_GetGlyphBitmapBoxSubpixel(&font->outlines, request.glyph, scale, scale,
                                    (float)request.shift / GLYPH_SHIFTS, 0, &left, &top, &right,
                                    &bottom);
    const int32_t halo = request.halo;
    const int32_t width = right - left + 2 * halo, height = bottom - top + 2 * halo;
    GlyphImage *image = memory_zeroed(1, sizeof *image + (size_t)width * (size_t)height, error);
    if (!image)
        return NULL;
    *image = (GlyphImage){left - halo, top - halo, width, height};
    const bool is_made = rasterise(font, request, image, error);
    scratch_free(font);
    if (is_made)
        return image;
    free(image);
    return NULL;
}

static const GlyphImage *find_or_make(Font *font, GlyphRequest request, Error *error) {
    const uint32_t hash = hash_cell((uint32_t)request.glyph, (uint32_t)request.size,
                                    (uint32_t)(request.halo * GLYPH_SHIFTS + request.shift));
    CachedGlyph **bucket = &font->buckets[hash % BUCKETS];
    for (const CachedGlyph *cached = *bucket; cached; cached = cached->next)
        if (memcmp(&cached->request, &request, sizeof request) == 0)
            return cached->image;
    CachedGlyph *added = memory_zeroed(1, sizeof *added, error);
    GlyphImage *image = added ? image_make(font, request, error) : NULL;
    if (!image) {
        free(added);
        return NULL;
    }
    *added = (CachedGlyph){*bucket, request, image};
    *bucket = added;
    return image;
}

const GlyphImage *font_image(Font *font, GlyphRequest request, Error *error) {
    pthread_mutex_lock(&font->lock);
    const GlyphImage *image = find_or_make(font, request, error);
    pthread_mutex_unlock(&font->lock);
    return image;
}

#include "bench/baselines/renderer.cuh"

static bool has_one_shading(const Frame *frame) {
    for (size_t i = 0; i < frame->layer_count; i++)
        if (frame->layers[i].shading != frame->layers[0].shading ||
            stroke_if_any(&frame->layers[i].stroke))
            return false;
    return true;
}

bool BaselineRenderer::set_up(Error *error) {
    const Frame *frame = problem.frame;
    is_unsupported = frame->spheres || frame->canvas.blend != BLEND_OVER || !has_one_shading(frame);
    if (is_unsupported)
        return error_set(
            error,
            "the baselines draw only flat circles, by `over`, with one shading and no stroke");

    scene.canvas = frame->canvas;
    scene.shading = frame->layer_count ? frame->layers[0].shading : SHADING_FLAT;
    scene.count = static_cast<uint32_t>(frame_circle_count(frame));
    const uint32_t channels = canvas_channels(&scene.canvas);
    image = {nullptr, static_cast<size_t>(scene.canvas.width) * channels, scene.canvas.width,
             scene.canvas.height, channels};
    if (!on_device(scene.discs, scene.count, error) ||
        !on_device(scene.colors, scene.count, error) ||
        !on_device(scene.pixels, image.rows * image.stride, error) ||
        !pinned(host_discs, scene.count, error) || !pinned(host_colors, scene.count, error) ||
        !pinned(image.pixels, image.rows * image.stride, error))
        return false;
    frame_read(frame, 0, scene.count, host_discs, host_colors);
    return BaselineRenderer::renew(error);
}

bool BaselineRenderer::renew(Error *error) {
    return fill(scene.pixels, UNWRITTEN_BYTE, image.rows * image.stride, error) &&
           copy(scene.discs, host_discs, scene.count, error) &&
           copy(scene.colors, host_colors, scene.count, error);
}

bool BaselineRenderer::collect(WorkloadOutput *output, Error *error) {
    output->image = image;
    return copy(image.pixels, scene.pixels, image.rows * image.stride, error) && wait(error);
}

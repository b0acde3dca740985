#include "cmd/command.h"
#include "cmd/frames/pipeline.h"
#include "cmd/process.h"
#include "kernels/core/clock.h"

static bool render_job(Job *job, OutputPlan *plan, const Drawing *drawing, bool shows_stats,
                       Error *error) {
    if (plan->is_done)
        return true;
    const double start = clock_seconds();
    job->request.measurer = chooser_measurer(drawing->chooser);
    job->request.fps = plan->fps;
    job->film = film_open(&job->request, error);
    const bool is_open = job->film && range_resolve(&plan->asked, job->film, error);
    const double opened = clock_seconds();
    RenderStats stats;
    const PipelineResult result =
        is_open ? pipeline_run(plan, job->film, drawing, &stats, error) : PIPELINE_FAILED;
    if (result == PIPELINE_STALLED)
        process_fail(error);
    if (result != PIPELINE_DONE)
        return false;
    if (shows_stats) {
        stats.opening = opened - start;
        stats.total = clock_seconds() - start;
        const Choice choice = chooser_choice(drawing->chooser);
        stats_print(&stats, &choice);
    }
    return true;
}

static bool run_render(const Arguments *arguments, Error *error) {
    Job job;
    OutputPlan plan;
    Drawing drawing = {0};
    const bool done = job_prepare(&job, arguments, error) &&
                      plan_read(&plan, arguments, &job.input_files, error) &&
                      drawing_prepare(&drawing, arguments, &job, plan.shard.local_rank, error) &&
                      render_job(&job, &plan, &drawing, arguments_has(arguments, "stats"), error);
    chooser_destroy(drawing.chooser);
    job_close(&job);
    return done;
}

const Command render_command = {
    .name = "render",
    .operands = "INPUT...",
    .summary = "draw a still, frames or a video",
    .description =
        "Draws scene files, tables, NumPy arrays and simulation dumps. INPUT is a file,\n"
        "- for standard input, or a name from 'circler scenes'. Several inputs are the\n"
        "frames of one film. A file appears only when it is complete.",
    .examples = "  circler render rand10k -o circles.png\n"
                "  circler render points.csv -x UMAP-1 -y UMAP-2 --color-by cluster\n"
                "  circler render stars.npy --blend density --size 4096 --backend gpu\n"
                "  circler render dump.* -o frames/%04d.png --skip-existing\n"
                "  circler render snow --frames 0:600 -o snow.mp4\n",
    .groups = (const OptionGroup *const[]){&output_options, &picture_options, &frame_options,
                                           &input_options, &drawing_options, NULL},
    .run = run_render,
};

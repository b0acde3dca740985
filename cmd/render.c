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
        "Draws a scene, a table or a simulation. INPUT is a file, - for standard input,\n"
        "or a name from 'circler scenes'. Several inputs are the frames of one film.",
    .examples = "  circler render rand10k -o circles.png\n"
                "  circler render cells.csv -x UMAP-1 -y UMAP-2 --color-by cluster --figure\n"
                "  circler render trips.parquet --blend density --size 4096\n"
                "  circler render melt.dump --spheres --box --spin 360 -o melt.mp4\n"
                "  circler render dump.* --frames 0:100 -o frames/%04d.png\n",
    .common = (const char *const[]){"output", "size", "x", "y", "color-by", "radius", "where",
                                    "figure", "spheres", NULL},
    .groups = (const OptionGroup *const[]){&output_options, SETTING_GROUPS, &frame_options,
                                           &input_options, &drawing_options, NULL},
    .run = run_render,
};

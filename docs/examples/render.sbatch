#!/bin/sh
# Usage: sbatch [SBATCH-OPTION...] render.sbatch INPUT... -o PATTERN [OPTION...]
#        sbatch --array=0-31 --gpus=1 render.sbatch melt.dump -o frames/%04d.png
#
# Each task of the array draws its share of the frames. If some fail or run out of time, submit the
# whole array again: only the missing frames are drawn.
#
#SBATCH --job-name=circler
#SBATCH --array=0-7
#SBATCH --cpus-per-task=4
#SBATCH --mem=4G
#SBATCH --time=30
#SBATCH --output=circler-%A_%a.log

# These are left over where sbatch is run from inside another job.
unset SLURM_STEP_NUM_TASKS OMPI_COMM_WORLD_SIZE PMI_SIZE
exec circler render "$@" --shard auto --skip-existing

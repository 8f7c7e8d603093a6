#include "client/npuctl/commands.h"

const struct command commands[] = {
    {
        .name = "run",
        .level = LEVEL_LAUNCH,
        .operands = "JOB.yaml|KERNEL.ttir [[NAME=]VALUE]...",
        .summary = "compile a kernel, launch it and check its tensors",
        .examples = "  npuctl run job.yaml\n"
                    "  npuctl run job.yaml n=500 --repeat 10 --json\n"
                    "  npuctl run add.ttir --grid 4 x_ptr=x.npy 'y_ptr={random: [1000]}' \\\n"
                    "      'out_ptr={zeros: [1000], save: sum.npy}' n=1000\n",
        .run = command_run,
    },
    {
        .name = "check",
        .level = LEVEL_COMPILE,
        .operands = "JOB.yaml|KERNEL.ttir",
        .summary = "compile a kernel and show its parameters, but run nothing",
        .examples = "  npuctl check add.ttir --soc Ascend910B4 -O multibuffer=false\n",
        .run = command_check,
    },
    {
        .name = "status",
        .level = LEVEL_DAEMON,
        .operands = "",
        .summary = "show the daemon's workers, cache and counters",
        .examples = "  npuctl status --json\n",
        .run = command_status,
    },
    {.name = "profile"},
    {0},
};

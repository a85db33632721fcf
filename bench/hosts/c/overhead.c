/* Times loading model.h, and a call for one instance. Its driver reads no address. */
#include <stdio.h>
#include <time.h>

#include "model.h"

enum { CALLS = 1000000 };

int main(void) {
    model_module model;
    model_animate_args args = model_animate_defaults();
    args.times = args.positions = 256;

    clock_t start = clock();
    CUresult status = model_load(&model);
    clock_t loaded = clock();
    for (int i = 0; i < CALLS && !status; i++) status = model_animate(&model, 1, &args, NULL);
    clock_t end = clock();

    printf("%-24s%9.2f ms\n", "C, load", 1e3 * (double)(loaded - start) / CLOCKS_PER_SEC);
    printf("%-24s%9.2f µs\n", "C", 1e6 * (double)(end - loaded) / CLOCKS_PER_SEC / CALLS);
    return (int)status;
}

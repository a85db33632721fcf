/* Follows a header exported as "model". Usage: call INSTANCES RUNS
 * Prints the median seconds until a call returns, and until its result is ready. */
#include <stdio.h>
#include <time.h>

#define CHECK(call)                                          \
    do {                                                     \
        CUresult status = call;                              \
        if (status != CUDA_SUCCESS) {                        \
            fprintf(stderr, "%s: %d\n", #call, (int)status); \
            return 1;                                        \
        }                                                    \
    } while (0)

static double now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return (double)t.tv_sec + 1e-9 * (double)t.tv_nsec;
}

static int ascending(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static double median(double *values, int count) {
    qsort(values, count, sizeof *values, ascending);
    return values[count / 2];
}

int main(int argc, char **argv) {
    if (argc != 3) return 2;
    const int instances = atoi(argv[1]), runs = atoi(argv[2]);

    CUdevice gpu;
    CUcontext context;
    CHECK(cuInit(0));
    CHECK(cuDeviceGet(&gpu, 0));
    CHECK(cuDevicePrimaryCtxRetain(&context, gpu));
    CHECK(cuCtxPushCurrent(context));

    model_module model;
    model_animate_args args = model_animate_defaults();
    float times[instances];
    for (int i = 0; i < instances; i++) times[i] = 0.5f;
    CHECK(model_load(&model));
    CHECK(cuMemAlloc(&args.times, sizeof times));
    CHECK(cuMemAlloc(&args.positions, (size_t)instances * MODEL_BYTES_POSITIONS));
    CHECK(cuMemcpyHtoD(args.times, times, sizeof times));

    double returned[runs], ready[runs];
    for (int i = 0; i < runs; i++) {
        double start = now();
        CHECK(model_animate(&model, instances, &args, NULL));
        returned[i] = now() - start;
        CHECK(cuStreamSynchronize(NULL));
        ready[i] = now() - start;
    }
    printf("%g %g\n", median(returned, runs), median(ready, runs));

    CHECK(cuMemFree(args.times));
    CHECK(cuMemFree(args.positions));
    CHECK(model_unload(&model));
    CHECK(cuDevicePrimaryCtxRelease(gpu));
    return 0;
}

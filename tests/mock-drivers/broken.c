/* A driver that has only the two functions with which the runtime probes one. */

int cuInit(unsigned flags) {
    (void)flags;
    return INIT;
}

int cuDriverGetVersion(int *version) {
    *version = VERSION;
    return 0;
}

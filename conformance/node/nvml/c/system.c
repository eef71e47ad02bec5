/* The library as a whole, and the versions of the driver. */
#include "request.h"

EXPORT Status nvmlInit_v2(void) {
    return REQUEST(NO_INPUT, NO_OUTPUT);
}

EXPORT Status nvmlInitWithFlags(unsigned flags) {
    return REQUEST(IN(flags), NO_OUTPUT);
}

/* There is nothing to release, and a program may well stop after its server. */
EXPORT Status nvmlShutdown(void) {
    return SUCCESS;
}

EXPORT Status nvmlSystemGetDriverVersion(char *version, unsigned size) {
    return REQUEST(IN(size), OUT(version));
}

EXPORT Status nvmlSystemGetCudaDriverVersion(int *version) {
    return REQUEST(NO_INPUT, OUT(version));
}

EXPORT Status nvmlSystemGetCudaDriverVersion_v2(int *version) {
    return REQUEST(NO_INPUT, OUT(version));
}

/* The server cannot answer this: the text must outlive the call, and may be about the server's absence. */
EXPORT const char *nvmlErrorString(Status status) {
    switch (status) {
    case 0: return "Success";
    case 1: return "Uninitialized";
    case 2: return "Invalid Argument";
    case 3: return "Not Supported";
    case 4: return "Insufficient Permissions";
    case 6: return "Not Found";
    case 7: return "Insufficient Size";
    case 9: return "Driver Not Loaded";
    case 10: return "Timeout";
    case 15: return "GPU is lost";
    case 19: return "In use by another client";
    case 23: return "Insufficient Resources";
    case 25: return "Argument version mismatch";
    default: return "Unknown Error";
    }
}

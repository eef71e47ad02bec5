/* Event sets, through which a program hears that a card has failed. */
#include "request.h"

EXPORT Status nvmlEventSetCreate(Handle *set) {
    return REQUEST(NO_INPUT, OUT(set));
}

EXPORT Status nvmlEventSetFree(Handle set) {
    return REQUEST(IN(set), NO_OUTPUT);
}

EXPORT Status nvmlDeviceGetSupportedEventTypes(Handle device, uint64_t *types) {
    return REQUEST(IN(device), OUT(types));
}

EXPORT Status nvmlDeviceRegisterEvents(Handle device, uint64_t types, Handle set) {
    return REQUEST(IN(device, types, set), NO_OUTPUT);
}

EXPORT Status nvmlEventSetWait_v2(Handle set, void *event, unsigned milliseconds) {
    return REQUEST(IN(set, milliseconds), OUT(event));
}

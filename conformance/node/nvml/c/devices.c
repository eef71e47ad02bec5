/* Finding cards and MIG devices, and asking about them. */
#include "request.h"

EXPORT Status nvmlDeviceGetCount_v2(unsigned *count) {
    return REQUEST(NO_INPUT, OUT(count));
}

EXPORT Status nvmlDeviceGetHandleByIndex_v2(unsigned index, Handle *device) {
    return REQUEST(IN(index), OUT(device));
}

EXPORT Status nvmlDeviceGetHandleByUUID(const char *uuid, Handle *device) {
    if (!uuid)
        return INVALID_ARGUMENT;
    return REQUEST(IN_TEXT(uuid), OUT(device));
}

EXPORT Status nvmlDeviceGetHandleByPciBusId_v2(const char *bus_id, Handle *device) {
    if (!bus_id)
        return INVALID_ARGUMENT;
    return REQUEST(IN_TEXT(bus_id), OUT(device));
}

EXPORT Status nvmlDeviceGetUUID(Handle device, char *uuid, unsigned size) {
    return REQUEST(IN(device, size), OUT(uuid));
}

EXPORT Status nvmlDeviceGetName(Handle device, char *name, unsigned size) {
    return REQUEST(IN(device, size), OUT(name));
}

EXPORT Status nvmlDeviceGetIndex(Handle device, unsigned *index) {
    return REQUEST(IN(device), OUT(index));
}

EXPORT Status nvmlDeviceGetMinorNumber(Handle device, unsigned *minor) {
    return REQUEST(IN(device), OUT(minor));
}

EXPORT Status nvmlDeviceGetMemoryInfo(Handle device, void *memory) {
    return REQUEST(IN(device), OUT(memory));
}

EXPORT Status nvmlDeviceGetTotalEccErrors(Handle device, unsigned kind, unsigned since, unsigned long long *count) {
    return REQUEST(IN(device, kind, since), OUT(count));
}

EXPORT Status nvmlDeviceGetVirtualizationMode(Handle device, unsigned *mode) {
    return REQUEST(IN(device), OUT(mode));
}

EXPORT Status nvmlDeviceGetBrand(Handle device, unsigned *brand) {
    return REQUEST(IN(device), OUT(brand));
}

EXPORT Status nvmlDeviceGetArchitecture(Handle device, unsigned *architecture) {
    return REQUEST(IN(device), OUT(architecture));
}

EXPORT Status nvmlDeviceGetCudaComputeCapability(Handle device, int *major, int *minor) {
    return REQUEST(IN(device), OUT(major, minor));
}

EXPORT Status nvmlDeviceGetPciInfo_v3(Handle device, void *info) {
    return REQUEST(IN(device), OUT(info));
}

EXPORT Status nvmlDeviceGetTopologyCommonAncestor(Handle device, Handle other, unsigned *level) {
    return REQUEST(IN(device, other), OUT(level));
}

EXPORT Status nvmlDeviceGetNvLinkState(Handle device, unsigned link, unsigned *active) {
    return REQUEST(IN(device, link), OUT(active));
}

EXPORT Status nvmlDeviceGetNvLinkRemotePciInfo_v2(Handle device, unsigned link, void *info) {
    return REQUEST(IN(device, link), OUT(info));
}

EXPORT Status nvmlDeviceGetNvLinkRemoteDeviceType(Handle device, unsigned link, unsigned *type) {
    return REQUEST(IN(device, link), OUT(type));
}

EXPORT Status nvmlDeviceGetGpuFabricInfo(Handle device, void *info) {
    return REQUEST(IN(device), OUT(info));
}

EXPORT Status nvmlDeviceGetComputeRunningProcesses_v3(Handle device, unsigned *count, void *processes) {
    if (!count)
        return INVALID_ARGUMENT;
    return REQUEST(IN(device, processes ? *count : 0), OUT(count, processes));
}

EXPORT Status nvmlDeviceGetGraphicsRunningProcesses_v3(Handle device, unsigned *count, void *processes) {
    if (!count)
        return INVALID_ARGUMENT;
    return REQUEST(IN(device, processes ? *count : 0), OUT(count, processes));
}

/* MIG mode, GPU instances, compute instances, and the MIG devices that they make. */
#include "request.h"

typedef struct {
    unsigned start, size;
} Placement;

EXPORT Status nvmlDeviceGetMigMode(Handle device, unsigned *current, unsigned *pending) {
    return REQUEST(IN(device), OUT(current, pending));
}

EXPORT Status nvmlDeviceSetMigMode(Handle device, unsigned mode, Status *activation) {
    return REQUEST(IN(device, mode), OUT(activation));
}

EXPORT Status nvmlDeviceGetMaxMigDeviceCount(Handle device, unsigned *count) {
    return REQUEST(IN(device), OUT(count));
}

EXPORT Status nvmlDeviceGetMigDeviceHandleByIndex(Handle device, unsigned index, Handle *mig_device) {
    return REQUEST(IN(device, index), OUT(mig_device));
}

EXPORT Status nvmlDeviceIsMigDeviceHandle(Handle device, unsigned *is_mig_device) {
    return REQUEST(IN(device), OUT(is_mig_device));
}

EXPORT Status nvmlDeviceGetDeviceHandleFromMigDeviceHandle(Handle mig_device, Handle *device) {
    return REQUEST(IN(mig_device), OUT(device));
}

EXPORT Status nvmlDeviceGetGpuInstanceId(Handle mig_device, unsigned *id) {
    return REQUEST(IN(mig_device), OUT(id));
}

EXPORT Status nvmlDeviceGetComputeInstanceId(Handle mig_device, unsigned *id) {
    return REQUEST(IN(mig_device), OUT(id));
}

EXPORT Status nvmlDeviceGetAttributes_v2(Handle mig_device, void *attributes) {
    return REQUEST(IN(mig_device), OUT(attributes));
}

EXPORT Status nvmlDeviceGetGpuInstanceProfileInfo(Handle device, unsigned profile, void *info) {
    return REQUEST(IN(device, profile), OUT(info));
}

/* A structure of a function whose name ends in V begins with its version, which the caller sets. */
EXPORT Status nvmlDeviceGetGpuInstanceProfileInfoV(Handle device, unsigned profile, unsigned *info) {
    if (!info)
        return INVALID_ARGUMENT;
    return REQUEST(IN(device, profile, *info), OUT(info));
}

EXPORT Status nvmlDeviceGetGpuInstancePossiblePlacements_v2(
    Handle device, unsigned profile_id, Placement *placements, unsigned *count) {
    return REQUEST(IN(device, profile_id, placements != NULL), OUT(count, placements));
}

EXPORT Status nvmlDeviceCreateGpuInstanceWithPlacement(
    Handle device, unsigned profile_id, const Placement *placement, Handle *gpu_instance) {
    if (!placement)
        return INVALID_ARGUMENT;
    return REQUEST(IN(device, profile_id, placement->start, placement->size), OUT(gpu_instance));
}

EXPORT Status nvmlDeviceGetGpuInstances(Handle device, unsigned profile_id, Handle *gpu_instances, unsigned *count) {
    return REQUEST(IN(device, profile_id), OUT(count, gpu_instances));
}

EXPORT Status nvmlDeviceGetGpuInstanceById(Handle device, unsigned id, Handle *gpu_instance) {
    return REQUEST(IN(device, id), OUT(gpu_instance));
}

EXPORT Status nvmlGpuInstanceGetInfo(Handle gpu_instance, void *info) {
    return REQUEST(IN(gpu_instance), OUT(info));
}

EXPORT Status nvmlGpuInstanceDestroy(Handle gpu_instance) {
    return REQUEST(IN(gpu_instance), NO_OUTPUT);
}

EXPORT Status nvmlGpuInstanceGetComputeInstanceProfileInfo(
    Handle gpu_instance, unsigned profile, unsigned engines, void *info) {
    return REQUEST(IN(gpu_instance, profile, engines), OUT(info));
}

EXPORT Status nvmlGpuInstanceGetComputeInstanceProfileInfoV(
    Handle gpu_instance, unsigned profile, unsigned engines, unsigned *info) {
    if (!info)
        return INVALID_ARGUMENT;
    return REQUEST(IN(gpu_instance, profile, engines, *info), OUT(info));
}

EXPORT Status nvmlGpuInstanceCreateComputeInstance(Handle gpu_instance, unsigned profile_id, Handle *compute_instance) {
    return REQUEST(IN(gpu_instance, profile_id), OUT(compute_instance));
}

EXPORT Status nvmlGpuInstanceGetComputeInstances(
    Handle gpu_instance, unsigned profile_id, Handle *compute_instances, unsigned *count) {
    return REQUEST(IN(gpu_instance, profile_id), OUT(count, compute_instances));
}

EXPORT Status nvmlGpuInstanceGetComputeInstanceById(Handle gpu_instance, unsigned id, Handle *compute_instance) {
    return REQUEST(IN(gpu_instance, id), OUT(compute_instance));
}

EXPORT Status nvmlComputeInstanceGetInfo_v2(Handle compute_instance, void *info) {
    return REQUEST(IN(compute_instance), OUT(info));
}

EXPORT Status nvmlComputeInstanceDestroy(Handle compute_instance) {
    return REQUEST(IN(compute_instance), NO_OUTPUT);
}

/* Each function of this library is one request to the socket that $CONFORMANCE_NVML names.
 *
 * The library keeps nothing between calls, because NVIDIA's Go bindings unload it between uses. The server, in
 * ../server.py, checks the arguments and lays out the results, so a structure is only a `void *` here. */
#ifndef REQUEST_H
#define REQUEST_H

#include <stddef.h>
#include <stdint.h>

#define EXPORT __attribute__((visibility("default")))

/* nvmlReturn_t. These are the values that the library gives without the server. */
typedef int Status;
enum { SUCCESS = 0, INVALID_ARGUMENT = 2, DRIVER_NOT_LOADED = 9 };

/* A device, an instance or an event set. Callers take it for a pointer, and never follow it. */
typedef uintptr_t Handle;

typedef struct {
    const uint64_t *numbers;
    size_t count;
    const char *text;
} Inputs;

/* Where the results go, in the server's order. Only a pointer after the first may be null, if its result is empty. */
typedef struct {
    void *const *pointers;
    size_t count;
} Outputs;

Status request(const char *function, Inputs inputs, Outputs outputs);

#define COUNT(type, ...) (sizeof((type[]){__VA_ARGS__}) / sizeof(type))
#define IN(...) ((Inputs){(uint64_t[]){__VA_ARGS__}, COUNT(uint64_t, __VA_ARGS__), NULL})
#define IN_TEXT(text) ((Inputs){NULL, 0, text})
#define NO_INPUT ((Inputs){NULL, 0, NULL})
#define OUT(...) ((Outputs){(void *[]){__VA_ARGS__}, COUNT(void *, __VA_ARGS__)})
#define NO_OUTPUT ((Outputs){NULL, 0})
#define REQUEST(inputs, outputs) request(__func__, inputs, outputs)

#endif

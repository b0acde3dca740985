// Stands in for the folder library/ in a build without libhdf5.
#include "formats/read/hdf5/child_process.h"
#include "formats/read/hdf5/messages.h"

void hdf5_serve(int socket, const void *context) {
    (void)context;
    static const char MESSAGE[] = "this is an HDF5 file, and circler was built without libhdf5: "
                                  "build it again with libhdf5-dev, or save the arrays as .npz";
    const Hdf5Reply reply = {.has_failed = true, .size = sizeof MESSAGE - 1};
    Hdf5Request request;
    while (socket_receive(socket, &request, sizeof request) &&
           socket_send(socket, &reply, sizeof reply) && socket_send(socket, MESSAGE, reply.size))
        continue;
}

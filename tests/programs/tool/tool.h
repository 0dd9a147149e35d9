// Finding things in MPI_T by name.
#ifndef TOOL_H
#define TOOL_H

#include "../check.h"
#include <string.h>

// MPI_T has no error handlers, so each call's code must be looked at.
#define OK(call) CHECK_EQ(call, MPI_SUCCESS)

static inline void start_tool(int level) {
    int provided = -1;
    OK(MPI_T_init_thread(level, &provided));
    CHECK(provided >= level);
}

static inline MPI_T_pvar_handle probe(MPI_T_pvar_session session, const char *name, int kind) {
    int index, count;
    MPI_T_pvar_handle handle;
    OK(MPI_T_pvar_get_index(name, kind, &index));
    OK(MPI_T_pvar_handle_alloc(session, index, NULL, &handle, &count));
    CHECK_EQ(count, 1);
    return handle;
}

static inline long long value_of(MPI_T_pvar_session session, MPI_T_pvar_handle handle) {
    unsigned long long value;
    OK(MPI_T_pvar_read(session, handle, &value));
    return value;
}

static inline MPI_T_event_registration listen_for(const char *name,
                                                  MPI_T_event_cb_function *callback, void *data) {
    int index;
    MPI_T_event_registration registration;
    OK(MPI_T_event_get_index(name, &index));
    OK(MPI_T_event_handle_alloc(index, NULL, MPI_INFO_NULL, &registration));
    OK(MPI_T_event_register_callback(registration, MPI_T_CB_REQUIRE_NONE, MPI_INFO_NULL, data,
                                     callback));
    return registration;
}

static inline void to_self(int messages) {
    for (int sent = 0, received; sent < messages; sent++)
        MPI_Sendrecv(&sent, 1, MPI_INT, 0, 7, &received, 1, MPI_INT, 0, 7, MPI_COMM_SELF,
                     MPI_STATUS_IGNORE);
}

#endif

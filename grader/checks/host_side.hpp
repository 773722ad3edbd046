// What the checks of the host's side share. They judge by what really ran.
#pragma once

#include "grader/marking/session.hpp"

inline Mark did_not_return(const Reply& reply) {
    Mark mark = Mark::failed(reply.fault);
    if (reply.not_written()) mark.summary = "the host side is not written yet";
    return mark;
}

// What an exercise's entry.cpp includes.
#pragma once

#include "grader/runtime/worker/entry.hpp"

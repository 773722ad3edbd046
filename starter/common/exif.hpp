#pragma once

#include <istream>

#include "image.hpp"

// Cameras store a photograph as the sensor saw it, with a tag that says which way is up. Returns the
// image of `jpeg` as a viewer would show it.
Image<uint8_t> turn_upright(Image<uint8_t> image, std::istream& jpeg);

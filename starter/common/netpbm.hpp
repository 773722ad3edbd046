// PBM, PGM and PPM, binary and ASCII, with any maxval. stb_image reads only some of these correctly.
#pragma once

#include <istream>
#include <string>

#include "image.hpp"

Image<uint8_t> decode_netpbm(std::istream& file);

// P5 for one channel, P6 for three.
std::string encode_netpbm(const Image<uint8_t>& image);

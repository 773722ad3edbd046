#pragma once

#include <string>

#include "image.hpp"

// Reads PNG, JPEG, BMP, PGM or PPM, whatever the file is called. The image has 1 (grey), 2 (grey and
// alpha), 3 (RGB) or 4 (RGBA) channels.
Image<uint8_t> read_image(const std::string& path);

// Throws unless the path ends in an extension that write_image knows.
void check_image_extension(const std::string& path);

// Writes the format that the extension names. Only PNG and BMP keep alpha.
void write_image(const std::string& path, const Image<uint8_t>& image);

#include "base/gzip.h"

#define ZLIB_CONST
#include <zlib.h>

#include <array>
#include <memory>

#include "base/units.h"

namespace ukebako {

bool inflate(std::string_view compressed, FunctionRef<bool(std::string_view piece)> take) {
  constexpr int kEitherHeader = MAX_WBITS + 32;
  z_stream stream{};
  if (inflateInit2(&stream, kEitherHeader) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> cleanup(&stream, inflateEnd);
  stream.next_in = reinterpret_cast<const Bytef*>(compressed.data());
  stream.avail_in = compressed.size();

  std::array<char, 32 * kKiB> piece{};
  for (;;) {
    stream.next_out = reinterpret_cast<Bytef*>(piece.data());
    stream.avail_out = piece.size();
    const int status = ::inflate(&stream, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END) return false;
    if (!take({piece.data(), piece.size() - stream.avail_out})) return false;
    if (status != Z_STREAM_END) continue;
    if (stream.avail_in == 0) return true;
    inflateReset(&stream);  // a gzip file may hold several members
  }
}

}  // namespace ukebako

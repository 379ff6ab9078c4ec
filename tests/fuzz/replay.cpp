// Stands in for libFuzzer, which g++ lacks: runs a harness on each file that is named.
#include <cstdint>
#include <fstream>
#include <iostream>
#include <iterator>
#include <vector>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

int main(int count, char** paths) {
    for (int at = 1; at < count; ++at) {
        std::ifstream file(paths[at], std::ios::binary);
        if (!file) return 1;
        const std::vector<std::uint8_t> data{std::istreambuf_iterator<char>(file), {}};
        std::cout << paths[at] << '\n' << std::flush;
        LLVMFuzzerTestOneInput(data.data(), data.size());
    }
}

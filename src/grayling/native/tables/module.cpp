// Rows of numbers as text, as printf writes them, in a tenth of Python's time.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <cmath>
#include <cstdio>
#include <stdexcept>
#include <string>

namespace nb = nanobind;

namespace {

using Columns = nb::ndarray<const double, nb::ndim<2>, nb::c_contig, nb::device::cpu>;

void append_number(std::string& text, double number, int decimals, double scale) {
    char digits[400];
    const double scaled = number * scale, nearest = std::nearbyint(scaled);
    // Away from a tie, the error of the product cannot change how it rounds.
    if (std::signbit(number) || !(scaled < 1e13 && std::abs(scaled - nearest) < 0.49)) {
        text.append(digits, std::snprintf(digits, sizeof digits, "%.*f", decimals, number));
        return;
    }
    char *const end = digits + sizeof digits, *first = end;
    auto rest = static_cast<unsigned long long>(nearest);
    for (int place = 0; rest || place <= decimals; ++place, rest /= 10) {
        if (place && place == decimals) *--first = '.';
        *--first = char('0' + rest % 10);
    }
    text.append(first, end);
}

nb::bytes format_rows(const std::vector<std::string_view>& labels, const Columns& columns,
                      const std::vector<int>& decimals) {
    if (columns.shape(0) != decimals.size() || columns.shape(1) != labels.size())
        throw std::invalid_argument("the columns do not fit the labels and decimals");
    std::vector<double> scales;
    scales.reserve(decimals.size());
    for (const int count : decimals) scales.push_back(std::pow(10.0, count));
    std::string text;
    for (size_t row = 0; row < labels.size(); ++row) {
        text += labels[row];
        for (size_t column = 0; column < decimals.size(); ++column)
            append_number(text += '\t', columns(column, row), decimals[column], scales[column]);
        text += '\n';
    }
    return nb::bytes(text.data(), text.size());
}

}  // namespace

NB_MODULE(_tables, module) { module.def("format_rows", format_rows); }

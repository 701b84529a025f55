#include "median.h"

#include <algorithm>
#include <cmath>

double lower_median(double *values, int64_t count) {
    double *middle = values + (count - 1) / 2;
    std::nth_element(values, middle, values + count,
                     [](double a, double b) { return std::isnan(b) ? !std::isnan(a) : a < b; });
    return *middle;
}

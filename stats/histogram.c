#include "stats/histogram.h"

#include <string.h>

static void spread(uint64_t *bins, uint64_t count, double low, double high)
{
    uint64_t given = 0;

    for (unsigned bin = histogram_bin(low < 0x1p62 ? (uint64_t)low : UINT64_MAX); given < count;
         bin++) {
        double ceiling = (double)histogram_floor(bin + 1);
        double share = (ceiling - low) / (high - low) * (double)count + 0.5;
        uint64_t due = count;

        if (bin + 1 < HISTOGRAM_BINS && share >= 0 && share < (double)count)
            due = (uint64_t)share;
        bins[bin] += due - given;
        given = due;
    }
}

void histogram_scale(uint64_t bins[HISTOGRAM_BINS], double factor)
{
    uint64_t scaled[HISTOGRAM_BINS] = {0};

    for (unsigned bin = 0; bin < HISTOGRAM_BINS; bin++)
        if (bins[bin])
            spread(scaled, bins[bin], (double)histogram_floor(bin) * factor,
                   (double)histogram_floor(bin + 1) * factor);
    memcpy(bins, scaled, sizeof scaled);
}

uint64_t histogram_count_under(const uint64_t bins[HISTOGRAM_BINS], double duration)
{
    uint64_t count = 0;

    for (unsigned bin = 0; bin < HISTOGRAM_BINS; bin++) {
        double floor = (double)histogram_floor(bin);
        double share = (duration - floor) / ((double)histogram_floor(bin + 1) - floor);

        if (!(share >= 1))
            return count + (share > 0 ? (uint64_t)(share * (double)bins[bin]) : 0);
        count += bins[bin];
    }
    return count;
}

double histogram_sum(const uint64_t bins[HISTOGRAM_BINS])
{
    double sum = 0;

    for (unsigned bin = 0; bin < HISTOGRAM_BINS; bin++)
        sum += (double)bins[bin] * (double)(histogram_floor(bin) + histogram_floor(bin + 1)) / 2;
    return sum;
}

uint64_t histogram_quantile(const uint64_t bins[HISTOGRAM_BINS], double share)
{
    double left = 0;

    for (unsigned bin = 0; bin < HISTOGRAM_BINS; bin++)
        left += share * (double)bins[bin];

    for (unsigned bin = 0; bin < HISTOGRAM_BINS; bin++) {
        double count = (double)bins[bin];
        double width = (double)(histogram_floor(bin + 1) - histogram_floor(bin));

        if (bins[bin] && left <= count)
            return histogram_floor(bin) + (uint64_t)(width * left / count);
        left -= count;
    }
    return 0;
}

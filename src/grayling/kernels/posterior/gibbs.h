// The posterior sampler. A sweep deals each class's fragments to its targets, and then draws each target's count.
//
// That alone takes about n sweeps to move between two isoforms that share n fragments. So a family also slides its
// counts along lines on which the likelihood is nearly flat, by slice sampling. A slide forgets which member had
// which fragment, and keeps only that the family had it; families are then independent of each other.
#pragma once

#include "kernels/posterior/families.h"
#include "kernels/posterior/random.h"

namespace grayling {

// A tile as one family sees it along a line.
struct Visit {
    Lanes fragments, at_start, at_end;
};

struct Chain : Families {
    const double* shapes;      // of each member's Gamma prior
    const double* directions;  // as kernels/posterior/laplace.h gives them
    const i32* rivals;         // the place in the family of the one that it trades with; -1 if it needs no slides
    double *counts, *rates;
    double* fragments;  // that each member was dealt, with its unique ones
    u32* dealt;         // for each row and lane
    Visit* visits;
    i64 key;  // differs between launches
    i64 slides;
};

KERNEL_FN void deal_tile(const Chain& work, i64 tile) {
    Random random = stream_of(work.key, tile);
    const Lanes densities = member_densities(work, tile, work.rates);
    for (int lane = 0; lane < LANES; ++lane) {
        i64 left = i64(work.lane_counts[tile * LANES + lane]);
        double rest = densities.at[lane];
        for (i64 row = work.tile_rows[tile]; row < work.tile_rows[tile + 1]; ++row) {
            const double part = work.row_weights[row * LANES + lane] * work.rates[work.row_members[row]];
            const i64 given = left && part > 0 ? random.binomial(left, part / greater(rest, part)) : 0;
            work.dealt[row * LANES + lane] = u32(given);
            left -= given, rest -= part;
        }
    }
}

// A family's counts between the two points at which one of them reaches zero.
struct Line {
    double start[MOST_MEMBERS], end[MOST_MEMBERS];
    double log_odds;  // of the present point's share of the way
    // The slice is taken in a variable whose log odds are `flattening` times those. A sparse prior is even in it.
    double flattening;
};

// False if the line has no two ends, or the counts lie too near one of them.
KERNEL_FN bool lay_line(const Chain& work, const Family& family, const double* direction, Line& line) {
    const double* counts = work.counts + family.first;
    double back = 1e300, ahead = 1e300;
    int first = -1, last = -1;
    for (int member = 0; member < family.size; ++member) {
        if (direction[member] == 0) continue;
        const double room = counts[member] / magnitude(direction[member]);
        if (direction[member] > 0 && room < back) back = room, first = member;
        if (direction[member] < 0 && room < ahead) ahead = room, last = member;
    }
    if (first < 0 || last < 0) return false;
    for (int member = 0; member < family.size; ++member) {
        line.start[member] = greater(counts[member] - back * direction[member], 0.);
        line.end[member] = greater(counts[member] + ahead * direction[member], 0.);
    }
    line.start[first] = line.end[last] = 0;
    line.log_odds = plain_log(back / ahead);
    line.flattening = clamped(lesser(work.shapes[family.first + first], work.shapes[family.first + last]), 0.01, 1.);
    return magnitude(line.log_odds) < -LOWEST_LOG;
}

KERNEL_FN void measure_line(const Chain& work, const Family& family, const Line& line) {
    for (i64 visit = family.first_visit; visit < family.last_visit; ++visit) {
        const i64 tile = work.visit_tiles[visit];
        Lanes at_start{}, at_end{};
        for (i64 row = work.tile_rows[tile]; row < work.tile_rows[tile + 1]; ++row) {
            const i64 member = work.row_members[row];
            if (!family.has(member)) continue;
            const double start = line.start[member - family.first] * work.inverse_lengths[member];
            const double end = line.end[member - family.first] * work.inverse_lengths[member];
            for (int lane = 0; lane < LANES; ++lane) {
                at_start.at[lane] += work.row_weights[row * LANES + lane] * start;
                at_end.at[lane] += work.row_weights[row * LANES + lane] * end;
            }
        }
        work.visits[visit].at_start = at_start;
        work.visits[visit].at_end = at_end;
    }
}

struct Point {
    double gone, left;  // shares of the way

    KERNEL_FN explicit Point(double log_odds)
        : gone(1 / (1 + wide_exp(-log_odds))), left(1 / (1 + wide_exp(log_odds))) {}
    KERNEL_FN double between(double start, double end) const { return left * start + gone * end + LEAST_DENSITY; }
};

// The log density of the slice's variable, up to a constant.
KERNEL_FN double log_density(const Chain& work, const Family& family, const Line& line, double log_odds) {
    const Point point(log_odds), flat(line.flattening * log_odds);
    Lanes sums{};
    for (i64 number = family.first_visit; number < family.last_visit; ++number) {
        const Visit& visit = work.visits[number];
        for (int lane = 0; lane < LANES; ++lane)
            sums.at[lane] +=
                visit.fragments.at[lane] * plain_log(point.between(visit.at_start.at[lane], visit.at_end.at[lane]));
    }
    double sum = total(sums) + plain_log(point.gone * point.left / (flat.gone * flat.left));
    for (int place = 0; place < family.size; ++place) {
        if (line.start[place] == line.end[place]) continue;
        const double count = point.between(line.start[place], line.end[place]);
        const i64 member = family.first + place;
        sum += (work.unique_counts[member] + work.shapes[member] - 1) * plain_log(count) - count;
    }
    return sum;
}

KERNEL_FN void slide(const Chain& work, const Family& family, const double* direction, Random& random) {
    Line line;
    if (!lay_line(work, family, direction, line)) return;
    measure_line(work, family, line);
    const double level = log_density(work, family, line, line.log_odds) + plain_log(random.uniform());
    const double here = Point(line.flattening * line.log_odds).gone;
    for (double low = 0, high = 1; high - low > 1e-9;) {
        const double tried = low + (high - low) * random.uniform();
        const double log_odds = plain_log(tried / (1 - tried + 1e-16)) / line.flattening;
        if (magnitude(log_odds) < -LOWEST_LOG && log_density(work, family, line, log_odds) > level) {
            const Point point(log_odds);
            for (int place = 0; place < family.size; ++place)
                if (direction[place] != 0)
                    work.counts[family.first + place] = point.between(line.start[place], line.end[place]);
            return;
        }
        (tried < here ? low : high) = tried;
    }
}

KERNEL_FN void draw_family(const Chain& work, i64 number) {
    const Family family = family_at(work, number);
    Random random = stream_of(work.key, number);
    const i64 last = family.first + family.size;
    for (i64 member = family.first; member < last; ++member) work.fragments[member] = work.unique_counts[member];
    for (i64 visit = family.first_visit; visit < family.last_visit; ++visit) {
        const i64 tile = work.visit_tiles[visit];
        Lanes sums{};
        for (i64 row = work.tile_rows[tile]; row < work.tile_rows[tile + 1]; ++row) {
            if (!family.has(work.row_members[row])) continue;
            Lanes dealt;
            for (int lane = 0; lane < LANES; ++lane) sums.at[lane] += dealt.at[lane] = work.dealt[row * LANES + lane];
            work.fragments[work.row_members[row]] += total(dealt);
        }
        if (work.slides) work.visits[visit].fragments = sums;
    }
    for (i64 member = family.first; member < last; ++member)
        work.counts[member] = random.gamma(work.shapes[member] + work.fragments[member]);
    for (int place = 0; work.slides && place < family.size; ++place) {
        const int rival = work.rivals[family.first + place];
        if (rival < 0) continue;
        slide(work, family, work.directions + work.family_cells[number] + place * family.size, random);
        double trade[MOST_MEMBERS] = {};
        trade[place] = 1, trade[rival] = -1;
        slide(work, family, trade, random);
    }
    for (i64 member = family.first; member < last; ++member)
        work.rates[member] = work.counts[member] * work.inverse_lengths[member];
}

}  // namespace grayling

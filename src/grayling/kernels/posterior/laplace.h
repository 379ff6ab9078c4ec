// Laplace's approximation for one family, around a center at which every count is positive.
//
// Its variables are relative changes of the counts, in which the Fisher information of two members is the sum over
// fragments of the product of their responsibilities. It is inverted one member at a time, those called present first.
// So one elimination gives two views: with the absent ones held at zero, and with all of them free.
#pragma once

#include "kernels/posterior/families.h"

namespace grayling {

// What is found for each member. Variances are of counts.
struct Spread {
    double own_share;         // its mean responsibility for its fragments
    double gene_share;        // that of its gene's members
    double transcript_share;  // that of the family's transcripts
    double family_share;
    double crowding;       // fragments for each base, where its own fragments tell most
    double held_variance;  // with the absent ones at zero; for one of those, if it alone were free
    double held_step;      // Newton's step from the estimate, in the same view
    double variance;
    double gene_covariance;  // with the sum of its gene's members
    double correlation;      // the most negative one with another member
    // Means over the members that lose when it gains:
    double rival_count, rival_length, rival_absence;
    double rival;  // the one with that correlation, or -1
};

struct Laplace : Families {
    const double *centers, *rates, *estimates;
    const double* added;  // the pseudo-count that moved the center inside; 0 unless it is a transcript
    const i32* genes;     // -1 unless it is a transcript
    double* cells;
    double* directions;  // or null. A matrix, with a row for each member: how the present ones make way for it
    Spread* spreads;
};

constexpr double LEAST_INFORMATION = 1e-3;

// Adds each pair to one of its two cells of `information`, and each member's crowding as a sum.
KERNEL_FN void sum_information(const Laplace& work, const Family& family, double* information) {
    int members[MOST_MEMBERS];
    Lanes shares[MOST_MEMBERS];
    for (i64 visit = family.first_visit; visit < family.last_visit; ++visit) {
        const i64 tile = work.visit_tiles[visit];
        const Lanes densities = member_densities(work, tile, work.rates);
        Lanes scales;
        for (int lane = 0; lane < LANES; ++lane)
            scales.at[lane] = sqrt(work.lane_counts[tile * LANES + lane]) / densities.at[lane];
        int count = 0;
        for (i64 row = work.tile_rows[tile]; row < work.tile_rows[tile + 1]; ++row) {
            const i64 member = work.row_members[row];
            if (!family.has(member)) continue;
            Lanes share, crowding;
            for (int lane = 0; lane < LANES; ++lane) {
                share.at[lane] = work.row_weights[row * LANES + lane] * work.rates[member] * scales.at[lane];
                crowding.at[lane] = share.at[lane] * share.at[lane] * densities.at[lane];
            }
            work.spreads[member].crowding += total(crowding);
            shares[count] = share;
            members[count++] = int(member - family.first);
            double* cells = information + members[count - 1] * family.size;
            for (int other = 0; other < count; ++other) {
                Lanes product;
                for (int lane = 0; lane < LANES; ++lane) product.at[lane] = share.at[lane] * shares[other].at[lane];
                cells[members[other]] += (product.at[0] + product.at[2]) + (product.at[1] + product.at[3]);
            }
        }
    }
}

// One step of Gauss and Jordan's inversion in place, which also takes `slopes` along.
KERNEL_FN void eliminate(double* matrix, double* slopes, int size, int pivot) {
    double* own = matrix + pivot * size;
    const double inverse = 1 / greater(own[pivot], LEAST_INFORMATION / 2);
    own[pivot] = 1;
    for (int column = 0; column < size; ++column) own[column] *= inverse;
    slopes[pivot] *= inverse;
    for (int row = 0; row < size; ++row) {
        double* cells = matrix + row * size;
        const double factor = cells[pivot];
        if (row == pivot || factor == 0) continue;
        cells[pivot] = 0;
        for (int column = 0; column < size; ++column) cells[column] -= factor * own[column];
        slopes[row] -= factor * slopes[pivot];
    }
}

// Reads the shares off the information, then adds the pseudo-counts to it. `slopes` are those at the estimates.
KERNEL_FN void complete_information(const Laplace& work, const Family& family, double* matrix, double* slopes) {
    const int size = family.size;
    for (int row = 0; row < size; ++row)
        for (int column = 0; column < row; ++column)
            matrix[row * size + column] = matrix[column * size + row] += matrix[row * size + column];
    for (int row = 0; row < size; ++row) {
        const i64 member = family.first + row;
        Spread& spread = work.spreads[member];
        double& own = matrix[row * size + row];
        own += work.unique_counts[member];
        spread.crowding = (spread.crowding + work.unique_counts[member] * work.rates[member]) / (own + 1e-30);
        const double inverse = 1 / greater(work.centers[member] - work.added[member], own + 1e-30);
        spread.own_share = own * inverse;
        slopes[row] = -work.added[member];
        for (int column = 0; column < size; ++column) {
            const i64 other = family.first + column;
            const double cell = matrix[row * size + column];
            spread.family_share += cell * inverse;
            if (work.genes[other] >= 0) spread.transcript_share += cell * inverse;
            if (work.genes[other] == work.genes[member]) spread.gene_share += cell * inverse;
            slopes[row] += cell * (1 - work.estimates[other] / work.centers[other]);
        }
        own += work.added[member] + LEAST_INFORMATION;
    }
}

KERNEL_FN bool is_absent(const Laplace& work, i64 member) {
    return work.genes[member] >= 0 && work.estimates[member] < 0.5;
}

KERNEL_FN void read_held(const Laplace& work, const Family& family, const double* matrix, const double* slopes) {
    const int size = family.size;
    for (int row = 0; row < size; ++row) {
        const i64 member = family.first + row;
        const double center = work.centers[member], own = matrix[row * size + row];
        const bool absent = is_absent(work, member);
        const double variance = absent ? 1 / greater(own - work.added[member], LEAST_INFORMATION) : own;
        work.spreads[member].held_variance = variance * center * center;
        work.spreads[member].held_step = slopes[row] * center * (absent ? variance : 1);
    }
}

KERNEL_FN void read_directions(const Laplace& work, const Family& family, const double* matrix, double* directions) {
    const int size = family.size;
    for (int row = 0; row < size; ++row) {
        const double scale = is_absent(work, family.first + row) ? -1 : 1 / matrix[row * size + row];
        for (int other = 0; other < size; ++other) {
            const double change = is_absent(work, family.first + other) ? 0 : scale * matrix[other * size + row];
            directions[row * size + other] = (other == row ? 1 : change) * work.centers[family.first + other];
        }
    }
}

KERNEL_FN void read_free(const Laplace& work, const Family& family, const double* covariances) {
    const int size = family.size;
    double counts[MOST_MEMBERS], lengths[MOST_MEMBERS], inverse_deviations[MOST_MEMBERS];
    for (int row = 0; row < size; ++row) {
        counts[row] = plain_log(work.centers[family.first + row]);
        lengths[row] = -plain_log(work.inverse_lengths[family.first + row]);
        inverse_deviations[row] = 1 / sqrt(covariances[row * size + row]);
    }
    for (int row = 0; row < size; ++row) {
        const i64 member = family.first + row;
        Spread spread = work.spreads[member];
        const double center = work.centers[member];
        spread.variance = covariances[row * size + row] * center * center;
        spread.rival = -1;
        double losses = 0.02 * spread.variance;
        for (int column = 0; column < size; ++column) {
            const i64 other = family.first + column;
            const double cell = covariances[row * size + column], covariance = cell * center * work.centers[other];
            if (work.genes[other] == work.genes[member]) spread.gene_covariance += covariance;
            if (cell >= 0) continue;
            const double correlation = cell * inverse_deviations[row] * inverse_deviations[column];
            if (correlation < spread.correlation) spread.correlation = correlation, spread.rival = column;
            losses -= covariance;
            spread.rival_count -= covariance * (counts[column] - counts[row]);
            spread.rival_length -= covariance * (lengths[column] - lengths[row]);
            spread.rival_absence -= covariance * is_absent(work, other);
        }
        spread.rival_count /= losses, spread.rival_length /= losses, spread.rival_absence /= losses;
        work.spreads[member] = spread;
    }
}

KERNEL_FN void approximate_family(const Laplace& work, i64 number) {
    const Family family = family_at(work, number);
    double *matrix = work.cells + work.family_cells[number], slopes[MOST_MEMBERS];
    for (int cell = 0; cell < family.size * family.size; ++cell) matrix[cell] = 0;
    for (int row = 0; row < family.size; ++row) work.spreads[family.first + row] = {};
    sum_information(work, family, matrix);
    complete_information(work, family, matrix, slopes);
    for (int row = 0; row < family.size; ++row)
        if (!is_absent(work, family.first + row)) eliminate(matrix, slopes, family.size, row);
    read_held(work, family, matrix, slopes);
    if (work.directions) read_directions(work, family, matrix, work.directions + work.family_cells[number]);
    for (int row = 0; row < family.size; ++row)
        if (is_absent(work, family.first + row)) eliminate(matrix, slopes, family.size, row);
    read_free(work, family, matrix);
}

}  // namespace grayling

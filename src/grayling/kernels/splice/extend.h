// Carries one end of a path on across known introns, and then across new joins: introns, deletions and insertions.
#pragma once

#include "junctions.h"
#include "word_search.h"

namespace grayling {

// Where a read stops matching, its intron starts at most this far before, by chance matches, or after, by a variant.
constexpr int OVERRUN = 14, UNDERRUN = 6;

KERNEL_FN bool has_ragged_end(const Planes* text, const Strand& read, const Path& path, int step) {
    const Block& outer = step > 0 ? path.last() : path.first();
    if (step > 0 ? outer.end < read.length : outer.begin > 0) return true;
    const int edge = step > 0 ? outer.end : outer.begin, size = lesser(OVERRUN, outer.end - outer.begin);
    const bool gapped = size < OVERRUN && path.count > 1 && path.blocks[step > 0 ? path.count - 1 : 1].link == GAP_LINK;
    return gapped || gain_between(text, read, outer.diagonal, edge, edge - step * size) < MATCH * size;
}

// Where else seeds have found the read, and its mate.
struct Leads {
    const Path *own, *mates;
    int own_count, mate_count;
    int spare;  // the most that the rest of the read may lose
};

// A tree of branches. Each follows one diagonal from an offset in the read, toward the read's end.
class Extension {
  public:
    KERNEL_FN Extension(const Work& work, const Strand& read, int step, const Leads& leads)
        : reference_(work.reference), read_(read), leads_(leads), reach_(work.rules.splice_reach), step_(step) {}

    KERNEL_FN void improve(Path& path) {
        constexpr int MOST_NEW = 2, MOST_SEARCHES = 3;
        Path longer = path;
        const int pivot = cut_back(longer);
        chromosome_ = reference_.sequences[path.chromosome];
        reverse_ = path.reverse;
        branches_[0] = walk(outer(longer).diagonal, pivot, 0);
        branches_[0].strand = intron_strand(longer.blocks, longer.count);
        count_ = 1;
        for (int followed = 0, searches = 0;; ++searches) {
            for (; followed < count_; ++followed) follow_known(followed);
            int chosen = -1, highest = NO_SCORE;
            for (int at = 0; at < count_; ++at) {
                const Branch& branch = branches_[at];
                highest = greater(highest, branch.peak_score);
                const bool open = !branch.searched && branch.new_joins < MOST_NEW && could_win(branch);
                if (open && (chosen < 0 || branch.peak_score > branches_[chosen].peak_score)) chosen = at;
            }
            if (chosen < 0 || searches == MOST_SEARCHES || branches_[chosen].peak_score < highest - MATCH * OVERRUN)
                break;
            search_new(chosen);
        }
        if (!graft(longer)) return;
        longer.score = score_of(reference_.text, read_, longer);
        if (longer.score > path.score) path = longer;
    }

  private:
    static constexpr int MAX_BRANCHES = 24, MAX_EDGES = OVERRUN + UNDERRUN + 1, WORD = 12;

    struct Branch {
        i64 diagonal;
        int from, from_score;
        int peak, peak_score;  // where it scores most
        int end, end_score;    // and where it does once a clip has to be paid for
        int parent, edge;      // where it leaves its parent; an insertion lies between there and `from`
        u8 link, cost, strand, new_joins;
        bool searched;
    };

    KERNEL_FN Block& outer(Path& path) const { return path.blocks[step_ > 0 ? path.count - 1 : 0]; }
    KERNEL_FN int left_after(int at) const { return step_ > 0 ? read_.length - at : at; }

    // Drops the bases at this end that may match by chance, and returns the offset at which the rest ends.
    KERNEL_FN int cut_back(Path& path) const {
        const int begin = path.first().begin, end = path.last().end;
        const int back = lesser(OVERRUN, (end - begin - 1) / 2), pivot = step_ > 0 ? end - back : begin + back;
        path.keep_up_to(step_, pivot);
        if (step_ > 0) return outer(path).end = lesser(path.last().end, u16(pivot));
        return outer(path).begin = greater(path.first().begin, u16(pivot));
    }

    KERNEL_FN int score_at(i64 diagonal, int base) const {
        const bool same = base_at(read_.planes, base) == base_at(reference_.text, diagonal + base);
        return same && !read_.is_unknown(base) ? MATCH : -read_.penalty(base);
    }

    KERNEL_FN Branch walk(i64 diagonal, int from, int score) const {
        constexpr int GIVE_UP = 30;
        Branch branch = {diagonal, from, score, from, score, from, 0, -1, from, GAP_LINK, 0, GAP_LINK, 0, false};
        const i64 room = step_ > 0 ? chromosome_.end - diagonal - from : diagonal + from - chromosome_.start;
        int at = from;
        for (i64 left = lesser<i64>(left_after(from), room); left > 0 && score > branch.peak_score - GIVE_UP; --left) {
            score += score_at(diagonal, at - (step_ < 0));
            at += step_;
            if (score > branch.peak_score) branch.peak = at, branch.peak_score = score;
        }
        const bool whole = !left_after(at) && score >= branch.peak_score - CLIP_OPEN;
        branch.end = whole ? at : branch.peak;
        branch.end_score = whole ? score : branch.peak_score - CLIP_OPEN;
        return branch;
    }

    // The offsets at which a join may follow a branch.
    KERNEL_FN Extent edges_of(const Branch& branch) const {
        const int least = branch.from + (branch.parent < 0 ? 0 : step_);
        const int low = step_ > 0 ? greater(branch.peak - OVERRUN, least) : greater(branch.peak - UNDERRUN, 1);
        const int high =
            step_ > 0 ? lesser(branch.peak + UNDERRUN, read_.length - 1) : lesser(branch.peak + OVERRUN, least);
        return {low, high + 1};
    }

    KERNEL_FN bool could_win(const Branch& branch) const {
        const int perfect = branch.from_score + MATCH * left_after(branch.from);
        return leads_.spare >= LEAST_NEW_COST && perfect - LEAST_NEW_COST > branches_[best_].end_score;
    }

    // What follows `edge` past a join that skips `length` bases of the text, or of the read if that is negative.
    KERNEL_FN Branch branch_after(int parent, int edge, i64 length, u8 link, int cost) const {
        const Branch& before = branches_[parent];
        const int score = before.from_score + gain_between(reference_.text, read_, before.diagonal, before.from, edge);
        Branch branch = walk(before.diagonal + step_ * length, edge + step_ * inserted_by(length), score - cost);
        branch.parent = parent, branch.edge = edge;
        branch.link = link, branch.strand = link | before.strand;
        branch.cost = u8(cost);
        branch.new_joins = before.new_joins + (cost >= LEAST_NEW_COST);
        return branch;
    }

    KERNEL_FN static int inserted_by(i64 length) { return int(greater<i64>(-length, 0)); }

    KERNEL_FN void jump(int parent, int edge, i64 length, u8 link, int cost) {
        const Branch& before = branches_[parent];
        const i64 landing = before.diagonal + edge + step_ * greater<i64>(length, 0);
        if (count_ == MAX_BRANCHES || landing <= chromosome_.start || landing >= chromosome_.end) return;
        if (!strands_agree(before.strand, link)) return;
        const Branch branch = branch_after(parent, edge, length, link, cost);
        if (branch.end == branch.from) return;
        // A known intron may lead to an exon of a few bases, and from there to another.
        const int allowed = cost >= LEAST_NEW_COST ? 0 : CLIP_OPEN;
        if (branch.end_score <= branches_[best_].end_score && branch.peak_score + allowed <= before.peak_score) return;
        for (int at = 0; at < count_; ++at)
            if (branches_[at].diagonal == branch.diagonal && branches_[at].peak_score >= branch.peak_score &&
                branches_[at].end_score >= branch.end_score)
                return;
        if (branch.end_score > branches_[best_].end_score) best_ = count_;
        branches_[count_++] = branch;
    }

    KERNEL_FN void follow_known(int number) {
        const Branch& branch = branches_[number];
        if (branch.end_score == branch.from_score + MATCH * left_after(branch.from)) return;
        const Extent edges = edges_of(branch);
        const Junctions known(reference_, step_);
        for (i64 at = known.first_from(branch.diagonal + edges.start);
             at < known.count && known[at].near() < branch.diagonal + edges.end; ++at)
            jump(number, int(known[at].near() - branch.diagonal), known[at].length(), known[at].link(),
                 known[at].cost());
    }

    // A branch of a few bases may match by chance, so the one before it gets the first try.
    KERNEL_FN static bool is_doubtful(const Branch& branch) {
        return branch.parent >= 0 && magnitude(branch.peak - branch.from) < OVERRUN;
    }

    KERNEL_FN void try_diagonal(int number, i64 diagonal) {
        if (is_doubtful(branches_[number])) try_joins(branches_[number].parent, diagonal);
        try_joins(number, diagonal);
    }

    // Every way from a branch to this diagonal: an intron wherever one could lie, and a gap where it fits best.
    KERNEL_FN void try_joins(int number, i64 diagonal) {
        const Branch& branch = branches_[number];
        const i64 length = step_ * (diagonal - branch.diagonal);
        if (!length || length <= -read_.length || length > LONGEST_INTRON) return;
        const Extent edges = edges_of(branch);
        const int past = step_ * inserted_by(length);
        int best_edge = -1, best_gain = NO_SCORE;
        for (int edge = int(edges.start), gain = 0; edge < edges.end; ++edge) {
            const i64 start = lesser(diagonal, branch.diagonal) + edge, end = start + magnitude(length);
            if (start < chromosome_.start || end >= chromosome_.end) continue;
            if (edge + past < 1 || edge + past >= read_.length) continue;
            if (length >= SHORTEST_INTRON)
                if (const NewIntron intron = judge_intron(reference_, start, end); intron.link != GAP_LINK)
                    jump(number, edge, length, intron.link, intron.cost);
            if (gain > best_gain && edge != branch.from) best_gain = gain, best_edge = edge;
            gain += step_ * (score_at(branch.diagonal, edge) - score_at(diagonal, edge + past));
        }
        if (best_edge >= 0) jump(number, best_edge, length, GAP_LINK, gap_cost(magnitude(length)));
    }

    // An exon that is too short to be found alone: the read goes on past a known intron, a few bases late.
    KERNEL_FN void try_microexons(int number) {
        constexpr int SHORTEST = 5, LONGEST = 15;
        const Branch& branch = branches_[number];
        const Extent edges = edges_of(branch);
        const Junctions known(reference_, step_);
        for (i64 at = known.first_from(branch.diagonal + edges.start);
             at < known.count && known[at].near() < branch.diagonal + edges.end; ++at) {
            const int edge = int(known[at].near() - branch.diagonal);
            if (known[at].link() == GAP_LINK || !strands_agree(branch.strand, known[at].link())) continue;
            for (int size = SHORTEST; size <= lesser(LONGEST, left_after(edge) - SHORTEST_WORD); ++size)
                if (goes_on_at(edge + step_ * size, known[at].near() + step_ * known[at].length()))
                    seek_microexon(number, edge, size, known[at]);
        }
    }

    // Its place is paid for once, though it makes two introns.
    KERNEL_FN void seek_microexon(int number, int edge, int size, Junction host) {
        const i64 start = host.near() - (step_ > 0 ? 0 : host.length()), end = start + host.length();
        const i64 limit = lesser(end, start + LONGEST_INTRON) - size - SHORTEST_INTRON + 1;
        const int motif = host.link() == FORWARD_INTRON ? 1 : 2;
        const Planes word = planes_at(read_.planes, step_ > 0 ? edge : edge - size);
        for_each_occurrence(reference_.text, word, size, start + SHORTEST_INTRON, limit, 1, 1 << 30, [&](i64 exon) {
            if (count_ + 2 > MAX_BRANCHES || motif_of(reference_.text, start, exon) != motif ||
                motif_of(reference_.text, exon + size, end) != motif)
                return;
            const i64 near = step_ > 0 ? exon - start : end - exon - size;
            const int cost = NEW_COST + highest_one(u64(host.length())) - KNOWN_SITE_BONUS, inner = count_++;
            branches_[inner] = branch_after(number, edge, near, host.link(), greater(cost, LEAST_NEW_COST));
            branches_[inner].searched = true;
            jump(inner, edge + step_ * size, host.length() - near - size, host.link(), LEAST_NEW_COST);
            if (count_ == inner + 1) --count_;
        });
    }

    // Whether the read matches from this offset on as the text does from `site`.
    KERNEL_FN bool goes_on_at(int offset, i64 site) const {
        const int size = lesser(left_after(offset), WORD), back = step_ > 0 ? 0 : size;
        const u64 wrong = differences(planes_at(read_.planes, offset - back), planes_at(reference_.text, site - back));
        return count_ones(wrong & low_bits(size)) <= (size == WORD);
    }

    // The rest of the read is looked for where its seeds hit, at known sites, beside its mate, and nearby.
    KERNEL_FN void search_new(int number) {
        Branch& branch = branches_[number];
        branch.searched = true;
        int edges[MAX_EDGES], edge_count = 0;
        const Extent range = edges_of(branch);
        for (int edge = int(range.start); edge < range.end; ++edge)
            if (could_be_site(reference_.text, branch.diagonal + edge, step_)) edges[edge_count++] = edge;
        const int before = count_;
        // A new branch this long is no accident, and whatever it leaves is its own to search.
        auto solved = [&] { return best_ >= before && step_ * (branches_[best_].end - branch.peak) >= 2 * WORD; };
        for (const Path* lead = leads_.own; lead < leads_.own + leads_.own_count; ++lead)
            if (lead->reverse == reverse_) try_diagonal(number, (step_ > 0 ? lead->first() : lead->last()).diagonal);
        if (is_doubtful(branch)) try_microexons(branch.parent);
        try_microexons(number);
        if (solved()) return;
        try_known_sites(number, edges, edge_count);

        const int tail = left_after(branch.peak), size = lesser(tail, WORD);
        if (tail < SHORTEST_WORD) return;
        auto seek = [&](int distance, i64 one, i64 other) {
            const i64 low = greater(lesser(one, other), chromosome_.start),
                      high = lesser(greater(one, other), chromosome_.end);
            const int offset = step_ > 0 ? branch.peak + distance : branch.peak - distance - size;
            for_each_occurrence(reference_.text, planes_at(read_.planes, offset), size, low, high, step_, MAX_BRANCHES,
                                [&](i64 place) { try_diagonal(number, place - offset); });
        };
        auto scan = [&](i64 one, i64 other) {
            // A second word lies past the first, so that one miscall cannot hide the place.
            for (int skipped = 0; skipped <= (tail >= WORD + SHORTEST_WORD) && !solved() && could_win(branch);
                 ++skipped)
                seek(skipped * lesser(WORD, tail - WORD), one, other);
        };
        // After an insertion, the read's last bases lie short of where they should.
        const i64 here = branch.diagonal + branch.peak;
        seek(tail - size, here - step_ * OVERRUN, here + step_ * tail);
        // No further than the tail is unique, or than an intron to a new site can be paid for.
        const int paid = leads_.spare + 1 - NEW_COST +
                         KNOWN_SITE_BONUS * Junctions(reference_, step_).has_site(here - OVERRUN, here + OVERRUN);
        const i64 reach = lesser(reach_, i64(1) << clamped(paid, 0, 2 * size - 4));
        for (const Path* mate = leads_.mates; mate < leads_.mates + leads_.mate_count; ++mate) {
            const i64 near = step_ > 0 ? mate->first().start() : mate->last().stop(), distance = step_ * (near - here);
            if (mate->reverse == reverse_ || distance < reach - MAX_FRAGMENT || distance > LONGEST_INTRON) continue;
            scan(near - step_ * MAX_FRAGMENT, near + step_ * read_.length);
            break;
        }
        scan(here, here + step_ * reach);
    }

    KERNEL_FN void try_known_sites(int number, const int* edges, int edge_count) {
        constexpr int MOST_SITES = 96;
        const i64 here = branches_[number].diagonal + branches_[number].peak;
        const Junctions far(reference_, -step_);
        i64 at = far.first_from(here) - (step_ < 0), last = 0;
        for (int sites = 0; at >= 0 && at < far.count && sites < MOST_SITES; at += step_) {
            const i64 site = far[at].near();
            if (step_ * (site - here) > LONGEST_INTRON + OVERRUN) return;
            if (site == last) continue;
            last = site, ++sites;
            for (const int* edge = edges; edge < edges + edge_count; ++edge)
                if (goes_on_at(*edge, site)) try_diagonal(number, site - *edge);
        }
    }

    // Adds the best branch and those that lead to it. False if the path has no room for them.
    KERNEL_FN bool graft(Path& path) const {
        int added = 0;
        for (int at = best_; at; at = branches_[at].parent) ++added;
        if (path.count + added > MAX_BLOCKS) return false;
        for (int at = path.count; step_ < 0 && at-- > 0;) path.blocks[at + added] = path.blocks[at];
        path.count += added;
        Block* block = &outer(path);
        int end = branches_[best_].end;
        for (int at = best_; at; at = branches_[at].parent, block -= step_) {
            const Branch& branch = branches_[at];
            block->diagonal = branch.diagonal;
            block->begin = u16(lesser(branch.from, end));
            block->end = u16(greater(branch.from, end));
            Block& right = step_ > 0 ? block[0] : block[1];
            const i64 skipped = step_ * (branch.diagonal - branches_[branch.parent].diagonal);
            const bool is_long_deletion = skipped > LONGEST_GAP && skipped <= LONGEST_DELETION;
            right.link = branch.link, right.cost = branch.link != GAP_LINK || is_long_deletion ? branch.cost : 0;
            end = branch.edge;
        }
        (step_ > 0 ? block->end : block->begin) = u16(end);
        path.blocks[0].link = path.blocks[0].cost = 0;
        return true;
    }

    const Reference& reference_;
    const Strand& read_;
    const Leads& leads_;
    const i64 reach_;
    const int step_;
    Extent chromosome_ = {};
    bool reverse_ = false;
    Branch branches_[MAX_BRANCHES];
    int count_ = 0, best_ = 0;
};

}  // namespace grayling

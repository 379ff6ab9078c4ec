// Groups sightings into molecules by the directional method of UMI-tools (Smith, Heger and Sudbery 2017).
#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "native/umi/names.h"
#include "native/umi/sighting.h"

namespace grayling::umi {

constexpr int WHOLE = 1024;  // one molecule

constexpr u32 UMI_CELLS = 1 << 22;

struct Molecule {
    u64 fragment;  // the copy that is kept
    u64 rank;
    Umi umi;
    u32 cell;  // a hash of that
    u32 target;
    u32 hidden;  // about how many other molecules were taken for copies of this one, in 1 / WHOLE
};

// The chances that two molecules have the same UMI, and UMIs one base apart.
struct Chances {
    double same, adjacent;
};

// Sorts sightings, and makes one of those that differ in nothing but their fragment.
inline void merge(std::vector<Sighting>& sightings) {
    std::sort(sightings.begin(), sightings.end(),
              [](const Sighting& a, const Sighting& b) { return a.end != b.end ? a.end < b.end : a.key() < b.key(); });
    size_t size = 0;
    for (const Sighting& next : sightings) {
        if (!size || sightings[size - 1].key() != next.key()) {
            sightings[size++] = next;
            continue;
        }
        Sighting& last = sightings[size - 1];
        const u32 count = last.count + next.count;
        if (next.beats(last)) last = next;
        last.count = count;
    }
    sightings.resize(size);
}

class Grouper {
  public:
    Grouper(int length, Chances chances) : length_(length), chances_(chances) {}

    std::vector<Molecule> molecules;

    // `sightings` are merged, and hold all that there are of each of their ends.
    void group(std::vector<Sighting>& sightings) {
        Sighting* const stop = sightings.data() + sightings.size();
        for (Sighting *first = sightings.data(), *last = first; first < stop; first = last) {
            last = std::find_if(first, stop, [&](const Sighting& each) { return each.end != first->end; });
            for (Sighting *from = first, *to = from; from < last; from = to) {
                to = std::find_if(from, last, [&](const Sighting& each) { return each.other_end != from->other_end; });
                if (from->other_end > WITNESS) group_site(from, to, from->other_end);
            }
            if (first->other_end != ALONE) continue;
            // A lone mate may be a copy of any pair that has its end.
            if (last[-1].other_end != ALONE)
                std::sort(first, last, [](const Sighting& a, const Sighting& b) {
                    return std::tuple(a.umi.bases(), a.umi.unknown, a.key()) <
                           std::tuple(b.umi.bases(), b.umi.unknown, b.key());
                });
            group_site(first, last, ALONE);
        }
    }

  private:
    // The fragments that have one UMI and are linked by the places where they fit best.
    struct Node {
        const Sighting* best;
        u64 sites, count;
        bool counted;  // as a pair, while lone mates are grouped
        bool reached;
    };

    void group_site(const Sighting* first, const Sighting* last, u32 other_end) {
        make_nodes(first, last, other_end);
        std::sort(nodes_.begin(), nodes_.end(), [](const Node& a, const Node& b) {
            return std::tuple(b.count, a.best->umi.hash(), a.best->rank, a.sites) <
                   std::tuple(a.count, b.best->umi.hash(), b.best->rank, b.sites);
        });
        index_nodes();
        roots_.clear();
        const size_t before = molecules.size();
        for (Node& root : nodes_) {
            if (root.reached) continue;
            roots_.push_back(root.count);
            const Sighting& best = *root.best;
            if (!spread_from(root))
                molecules.push_back(
                    {best.fragment, best.rank, best.umi, u32(best.umi.hash() % UMI_CELLS), best.target, 0});
        }
        const double hidden = std::min(hidden_molecules() / double(roots_.size()), 1e6);
        for (size_t at = before; at < molecules.size(); ++at) molecules[at].hidden = u32(hidden * WHOLE);
    }

    void make_nodes(const Sighting* first, const Sighting* last, u32 other_end) {
        nodes_.clear();
        size_t alike = 0;  // the nodes from here on have this UMI, and no site in common
        for (const Sighting* each = first; each < last; ++each) {
            if (each > first && !(each->umi == each[-1].umi)) alike = nodes_.size();
            Node node = {each, each->sites, each->count, each->other_end != other_end, false};
            for (size_t at = nodes_.size(); at-- > alike;) {
                const Node other = nodes_[at];
                if (!(other.sites & each->sites)) continue;
                node = {other.best->beats(*node.best) ? other.best : node.best, node.sites | other.sites,
                        node.count + other.count, node.counted || other.counted, false};
                nodes_[at] = nodes_.back();
                nodes_.pop_back();
            }
            nodes_.push_back(node);
        }
    }

    // An open hash table, at most a quarter full, since most searches find nothing.
    void index_nodes() {
        slots_.assign(size_t(8) << highest_one(nodes_.size()), nullptr);
        for (Node& node : nodes_) {
            size_t slot = node.best->umi.hash();
            while (slots_[slot &= slots_.size() - 1]) ++slot;
            slots_[slot] = &node;
        }
    }

    // Reaches the root's miscalled copies, and theirs. Returns whether any of them is counted already.
    bool spread_from(Node& root) {
        root.reached = true;
        bool counted = false;
        for (pending_.assign(1, &root); !pending_.empty();) {
            const Node& node = *pending_.back();
            pending_.pop_back();
            counted |= node.counted;
            for (int at = 0; at < length_ && &root != &nodes_.back(); ++at)
                for (u32 code = 0; code <= UNKNOWN; ++code) reach(node, node.best->umi.with(at, code));
        }
        return counted;
    }

    void reach(const Node& from, Umi umi) {
        for (size_t slot = umi.hash(); Node* node = slots_[slot &= slots_.size() - 1]; ++slot) {
            if (node->reached || !(node->best->umi == umi) || !(node->sites & from.sites)) continue;
            if (!explains(from.count, node->count)) continue;
            node->reached = true;
            pending_.push_back(node);
        }
    }

    static bool explains(u64 count, u64 miscalled) { return count + 1 >= 2 * miscalled; }

    // A rough figure, for a warning alone.
    double hidden_molecules() const {
        constexpr double MOST_MISCALLED = 0.1;  // of the fragments
        const auto roots = double(roots_.size()), nodes = double(nodes_.size());
        double linkable = 0;
        for (size_t at = 0, rarer = 0; at < roots_.size(); ++at) {
            rarer = std::max(rarer, at + 1);
            while (rarer < roots_.size() && !explains(roots_[at], roots_[rarer])) ++rarer;
            linkable += double(roots_.size() - rarer);
        }
        const double by_chance = roots * (roots - 1) / 2 * chances_.same + linkable * chances_.adjacent;
        if (2 * nodes * chances_.adjacent < 1) return by_chance;
        // Where most UMIs have a neighbor, chains of them leave too few roots to judge by.
        const u64 fragments = std::accumulate(nodes_.begin(), nodes_.end(), u64(0),
                                              [](u64 sum, const Node& node) { return sum + node.count; });
        return std::max(by_chance, nodes - roots - MOST_MISCALLED * double(fragments));
    }

    int length_;
    Chances chances_;
    std::vector<Node> nodes_;
    std::vector<Node*> slots_, pending_;
    std::vector<u64> roots_;  // their counts, falling
};

}  // namespace grayling::umi

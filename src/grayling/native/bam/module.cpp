#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "chimeras.h"
#include "choose.h"
#include "coverage.h"
#include "grouping.h"
#include "native/align/bindings.h"
#include "sorting.h"

namespace grayling {
namespace {

// A batch's reads, and the records that are made of them.
struct Writing {
    const int mates;
    const u8* texts[2] = {};
    const Record* rows[2] = {};
    Reference reference;
    Records records;

    Writing(nb::handle index, nb::sequence reads, int unique_quality, std::string_view read_group,
            const std::vector<std::string>* names = nullptr)
        : mates(int(nb::len(reads))),
          reference(reference_from(index.attr("tables"))),
          records(style(index, unique_quality, read_group, names)) {
        for (int mate = 0; mate < mates; ++mate) {
            texts[mate] = view<const u8>(reads[mate].attr("text")).data;
            rows[mate] = view<const Record, u32>(reads[mate].attr("records")).data;
        }
    }

    RecordStyle style(nb::handle index, int unique_quality, std::string_view read_group,
                      const std::vector<std::string>* names) const {
        const auto runs = view<const AmbiguousRun>(index.attr("ambiguous"));
        return {reference.text, runs.begin(), runs.end(), mates, unique_quality, read_group, names};
    }

    void reserve(size_t alignments) {
        if (alignments) records.bytes.reserve(alignments * mates * (2 * rows[0][0].length + 128));
    }

    void add(i64 row, const std::vector<Alignment>& alignments) {
        for (int mate = 0; mate < mates; ++mate) records.set_read(mate, texts[mate], rows[mate][row]);
        records.add_fragment(alignments);
    }

    u64 lot_of(i64 row) const {
        const Record& record = rows[0][row];
        u64 lot = 0;
        for (u32 at = 0; at < record.name_length; ++at) lot = 131 * lot + texts[0][record.name + at];
        return mix(lot);
    }
};

nb::object transcript_records(nb::handle index, nb::sequence reads, nb::handle placed, nb::handle alignment_array) {
    Writing writing(index, reads, 60, "");
    const auto fragments = fragments_of(placed);
    const auto placements = view<const Placement>(placed.attr("placements"));
    const auto alignments = view<const MateAlignment>(alignment_array);
    if (alignments.size != placements.size * writing.mates) throw nb::value_error("the alignments were not kept");
    {
        const nb::gil_scoped_release unlocked;
        TranscriptChoice choice;
        size_t count = 0;
        for (const Fragment& fragment : fragments) count += std::max<size_t>(fragment.placement_count, 1);
        writing.reserve(count);
        for (i64 row = 0; row < fragments.size; ++row) {
            const i64 first = fragments[row].first_placement;
            choice.choose(writing.reference, placements.data + first, alignments.data + first * writing.mates,
                          fragments[row].placement_count, writing.mates);
            writing.add(row, choice.chosen);
        }
    }
    return give(std::move(writing.records.bytes));
}

struct Crossing {  // of a junction by a fragment
    u64 junction;
    u16 overhang;
    u8 motif, unique;
};

void list_crossings(const Planes* text, const std::vector<Alignment>& alignments, std::vector<Crossing>& crossings) {
    const size_t earlier = crossings.size();
    for (const Alignment& alignment : alignments)
        for (const AlignedPart& mate : alignment.parts)
            for (int at = 1; at < mate.count; ++at) {
                if (!follows_junction(mate.blocks + at)) continue;
                const Junction junction = junction_before(mate.blocks + at);
                auto known = std::find_if(crossings.begin() + earlier, crossings.end(),
                                          [&](const Crossing& each) { return each.junction == junction.bits; });
                if (known == crossings.end()) {
                    const int motif = motif_of(text, junction.near(), junction.near() + junction.length());
                    known = crossings.insert(known, {junction.bits, 0, u8(motif), alignments.size() == 1});
                }
                known->overhang = std::max(known->overhang, u16(overhang_at(mate.blocks, mate.count, at)));
            }
}

// Turns batches into records, crossings and lines of chimeras, on any thread.
class GenomeWriter {
  public:
    GenomeWriter(nb::object index, nb::object numbers, std::vector<std::string> names, nb::object levels,
                 std::string read_group)
        : index_(std::move(index)),
          numbers_(std::move(numbers)),
          levels_(std::move(levels)),
          names_(std::move(names)),
          read_group_(std::move(read_group)) {}

    nb::tuple write(nb::handle batch, nb::handle loci_owner, nb::handle copy_array) const {
        Writing writing(index_, batch.attr("mates"), 255, read_group_, &names_);
        const Loci loci = loci_from(loci_owner);
        const auto runs = view<const LocusRun>(loci_owner.attr("runs"));
        const auto edges = view<const i64>(levels_.attr("edges"));
        const Levels levels = {edges.data, view<const float>(levels_.attr("bits")).data, edges.size};
        const auto copies = view<const u8>(copy_array);
        const nb::object umis = batch.attr("umis");
        const auto codes = umis.is_none() ? View<const u8>{} : view<const u8>(umis.attr("codes"));
        GenomeChoice choice(view<const i32>(numbers_).data);
        std::vector<Crossing> crossings;
        std::vector<u8> sorted;
        ChimeraLines chimeras = {writing.reference.text, names_, ""};
        i64 totals[3] = {};  // fragments with no locus, one and several
        {
            const nb::gil_scoped_release unlocked;
            const int umi_length = int(codes.size / std::max<i64>(runs.size, 1));
            writing.reserve(runs.size);
            for (i64 row = 0; row < runs.size; ++row) {
                choice.choose(writing.reference, loci, runs[row], levels,
                              runs[row].count > 1 ? writing.lot_of(row) : 0);
                writing.records.set_molecule(codes.data + row * umi_length, umi_length, copies[row]);
                writing.add(row, choice.chosen);
                if (copies[row]) continue;
                ++totals[std::min<size_t>(choice.chosen.size(), 2)];
                list_crossings(writing.reference.text, choice.chosen, crossings);
                if (choice.chosen.empty() || choice.chosen[0].chimerism == LINEAR) continue;
                const int lengths[2] = {int(writing.rows[0][row].length),
                                        writing.mates == 2 ? int(writing.rows[1][row].length) : 0};
                chimeras.add(choice.chosen, writing.records.name(), lengths);
            }
            sorted = sorted_run(writing.records.bytes);
        }
        return nb::make_tuple(give(std::move(sorted)), give(std::move(crossings)), chimeras.lines,
                              nb::make_tuple(totals[0], totals[1], totals[2]));
    }

  private:
    nb::object index_, numbers_, levels_;
    std::vector<std::string> names_;
    std::string read_group_;
};

void start_merger(Merger* merger, size_t runs, nb::callable next_bytes) {
    new (merger) Merger(runs, [next_bytes](size_t run, std::vector<u8>& buffer) {
        const nb::gil_scoped_acquire locked;
        const nb::object array = next_bytes(run);
        const auto bytes = view<const u8>(array);
        buffer.reserve(buffer.size() + bytes.size);
        buffer.insert(buffer.end(), bytes.begin(), bytes.end());
    });
}

template <class Work>
nb::object give_unlocked(Work work) {
    decltype(work()) items;
    {
        const nb::gil_scoped_release unlocked;
        items = work();
    }
    return give(std::move(items));
}

nb::tuple take_fragments(RecordGrouper& grouper, size_t padding) {
    nb::list mates;
    for (int mate = 0; mate <= grouper.paired; ++mate) {
        std::vector<u8> text = std::exchange(grouper.texts[mate], {});
        text.resize(text.size() + padding);
        mates.append(nb::make_tuple(give(std::move(text)), give(std::exchange(grouper.records[mate], {}))));
    }
    return nb::make_tuple(mates, give(std::exchange(grouper.hit_counts, {})), give(std::exchange(grouper.hits, {})));
}

void bind_grouping(nb::module_& module) {
    nb::enum_<RecordFault>(module, "RecordFault")
        .value("NONE", RecordFault::NONE)
        .value("CORRUPT", RecordFault::CORRUPT)
        .value("MIXED", RecordFault::MIXED)
        .value("LONG_READ", RecordFault::LONG_READ)
        .value("NO_BASES", RecordFault::NO_BASES)
        .value("BAD_QUALITY", RecordFault::BAD_QUALITY)
        .value("SAME_NAME", RecordFault::SAME_NAME)
        .value("LONE_MATE", RecordFault::LONE_MATE)
        .value("LONE_SECONDARY", RecordFault::LONE_SECONDARY);
    nb::class_<RecordGrouper>(module, "RecordGrouper")
        .def(nb::init<bool, std::vector<std::string>, std::vector<i32>, int, int>())
        .def_ro("taken", &RecordGrouper::taken)
        .def_ro("paired", &RecordGrouper::paired)
        .def_ro("fault", &RecordGrouper::fault)
        .def_prop_ro("culprit",
                     [](const RecordGrouper& own) { return nb::bytes(own.culprit.data(), own.culprit.size()); })
        .def("take", take_fragments)
        .def("add", [](RecordGrouper& grouper, nb::handle array, bool is_last) {
            const auto bytes = view<const char>(array);
            const nb::gil_scoped_release unlocked;
            return grouper.add({bytes.data, size_t(bytes.size)}, is_last);
        });
}

}  // namespace
}  // namespace grayling

NB_MODULE(_bam, module) {
    using namespace grayling;
    bind_grouping(module);
    module.def("transcript_records", transcript_records);
    nb::class_<GenomeWriter>(module, "GenomeWriter")
        .def(nb::init<nb::object, nb::object, std::vector<std::string>, nb::object, std::string>())
        .def("write", &GenomeWriter::write);
    nb::class_<Merger>(module, "Merger").def("__init__", start_merger).def("take", [](Merger& merger, size_t size) {
        return give_unlocked([&] { return merger.take(size); });
    });
    nb::class_<Coverage>(module, "Coverage")
        .def(nb::init<int>())
        .def_ro("reads", &Coverage::reads)
        .def("add", [](Coverage& coverage, nb::handle array) {
            const auto records = view<const u8>(array);
            return give_unlocked([&] { return coverage.add(records.data, records.size); });
        });
}

// Sorts records by position in bounded memory: in runs, which are then merged. Equal ones keep their order.
#pragma once

#include <functional>
#include <queue>

#include "records.h"

namespace grayling {

inline std::vector<u8> sorted_run(const Buffer& records) {
    std::vector<std::pair<u64, size_t>> order;
    for (size_t at = 0; at < records.size();) {
        const RecordHead head = RecordHead::at(records.data() + at);
        order.emplace_back(head.key(), at);
        at += head.bytes();
    }
    std::sort(order.begin(), order.end());
    std::vector<u8> sorted;
    sorted.reserve(records.size());
    for (const auto& [key, at] : order) {
        const u8* record = records.data() + at;
        sorted.insert(sorted.end(), record, record + RecordHead::at(record).bytes());
    }
    return sorted;
}

class Merger {
  public:
    // Appends the next bytes of a run, or none at its end.
    using Fill = std::function<void(size_t run, std::vector<u8>& buffer)>;

    Merger(size_t runs, Fill fill) : runs_(runs), fill_(std::move(fill)) {}

    // Whole records, until there are `size` bytes or no more.
    std::vector<u8> take(size_t size) {
        for (; started_ < runs_.size(); ++started_) enqueue(started_);
        std::vector<u8> records;
        records.reserve(size + size / 8);
        while (records.size() < size && !next_.empty()) {
            const size_t number = next_.top().second;
            next_.pop();
            Run& run = runs_[number];
            const u8* record = run.buffer.data() + run.at;
            run.at += RecordHead::at(record).bytes();
            records.insert(records.end(), record, std::as_const(run.buffer).data() + run.at);
            enqueue(number);
        }
        return records;
    }

  private:
    struct Run {
        std::vector<u8> buffer;
        size_t at = 0;

        bool has_record() const {
            const size_t left = buffer.size() - at;
            return left >= sizeof(RecordHead) && left >= RecordHead::at(buffer.data() + at).bytes();
        }
    };

    void enqueue(size_t number) {
        Run& run = runs_[number];
        while (!run.has_record()) {
            run.buffer.erase(run.buffer.begin(), run.buffer.begin() + std::exchange(run.at, 0));
            const size_t before = run.buffer.size();
            fill_(number, run.buffer);
            if (run.buffer.size() == before) return;
        }
        next_.emplace(RecordHead::at(run.buffer.data() + run.at).key(), number);
    }

    using Entry = std::pair<u64, size_t>;

    std::vector<Run> runs_;
    Fill fill_;
    size_t started_ = 0;
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> next_;
};

}  // namespace grayling

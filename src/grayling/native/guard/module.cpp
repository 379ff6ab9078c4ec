// Names the cause of a crash that follows a change to a mapped file. No Python code can run at that point.
#include <nanobind/nanobind.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <mutex>
#include <string>

namespace nb = nanobind;

namespace {

class Guard;

std::atomic<const Guard*> latest{nullptr};
std::atomic_flag ending = ATOMIC_FLAG_INIT;
struct sigaction usual_bus, usual_segv;

const timespec& modified(const struct stat& status) {
#ifdef __APPLE__
    return status.st_mtimespec;
#else
    return status.st_mtim;
#endif
}

class Guard {
  public:
    Guard(int descriptor, const nb::bytes& message) : descriptor_(descriptor), message_(message.c_str(), message.size()) {
        fstat(descriptor_, &before_);
        static std::once_flag installed;
        std::call_once(installed, [] {
            struct sigaction action{};
            action.sa_handler = on_crash;
            sigaction(SIGBUS, &action, &usual_bus);
            sigaction(SIGSEGV, &action, &usual_segv);
        });
        latest = this;
    }
    Guard(const Guard&) = delete;
    Guard& operator=(const Guard&) = delete;
    ~Guard() { close(); }

    // On NFS, fstat fails for a file that another node has replaced.
    bool changed() const {
        struct stat now{};
        return fstat(descriptor_, &now) != 0 || now.st_size != before_.st_size ||
               modified(now).tv_sec != modified(before_).tv_sec || modified(now).tv_nsec != modified(before_).tv_nsec;
    }

    void close() const {
        const Guard* self = this;
        latest.compare_exchange_strong(self, nullptr);
    }

  private:
    static void on_crash(int number) {
        if (const Guard* guard = latest; guard && guard->changed()) {
            while (ending.test_and_set()) pause();  // one thread speaks for all
            [[maybe_unused]] const auto written = write(STDERR_FILENO, guard->message_.data(), guard->message_.size());
            _exit(1);
        }
        sigaction(number, number == SIGBUS ? &usual_bus : &usual_segv, nullptr);
        raise(number);
    }

    int descriptor_;
    std::string message_;
    struct stat before_{};
};

}  // namespace

NB_MODULE(_guard, module) {
    nb::class_<Guard>(module, "Guard")
        .def(nb::init<int, const nb::bytes&>())
        .def("changed", &Guard::changed)
        .def("close", &Guard::close);
}

// Names the cause of a crash, at which no Python code can run: a mapped file has changed, or memory has run out.
#include <nanobind/nanobind.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <exception>
#include <mutex>
#include <new>
#include <string>
#include <system_error>

namespace nb = nanobind;

namespace {

class Guard;

std::atomic<const Guard*> latest{nullptr};
std::atomic_flag ending = ATOMIC_FLAG_INIT;
struct sigaction usual_bus, usual_segv;
std::terminate_handler usual_terminate;
std::string memory_message;

[[noreturn]] void end_with(const std::string& message) {
    while (ending.test_and_set()) pause();  // one thread speaks for all
    [[maybe_unused]] const auto written = write(STDERR_FILENO, message.data(), message.size());
    _exit(1);
}

void on_terminate() {
    try {
        if (const auto error = std::current_exception()) std::rethrow_exception(error);
    } catch (const std::bad_alloc&) {
        end_with(memory_message);
    } catch (const std::system_error& failure) {  // no room for a thread's stack
        if (failure.code() == std::errc::resource_unavailable_try_again) end_with(memory_message);
    } catch (...) {
        usual_terminate();
    }
    usual_terminate();
}

// In C++, since a thread that fails as it starts has no room for a frame of Python.
void on_unraisable(nb::handle error) {
    if (PyErr_GivenExceptionMatches(PyStructSequence_GetItem(error.ptr(), 0), PyExc_MemoryError)) {
        const nb::gil_scoped_release unlocked;
        sleep(1);  // a signal that comes just as the main thread starts to wait is lost
        kill(getpid(), SIGURG);
    } else {
        nb::module_::import_("sys").attr("__unraisablehook__")(error);
    }
}

void watch_allocations(const nb::bytes& message) {
    memory_message.assign(message.c_str(), message.size());
    if (std::get_terminate() != on_terminate) usual_terminate = std::set_terminate(on_terminate);
    nb::module_::import_("sys").attr("unraisablehook") = nb::cpp_function(&on_unraisable);
}

const timespec& modified(const struct stat& status) {
#ifdef __APPLE__
    return status.st_mtimespec;
#else
    return status.st_mtim;
#endif
}

class Guard {
  public:
    Guard(int descriptor, const nb::bytes& message)
        : descriptor_(descriptor), message_(message.c_str(), message.size()) {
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
        if (const Guard* guard = latest; guard && guard->changed()) end_with(guard->message_);
        sigaction(number, number == SIGBUS ? &usual_bus : &usual_segv, nullptr);
        raise(number);
    }

    int descriptor_;
    std::string message_;
    struct stat before_{};
};

}  // namespace

NB_MODULE(_guard, module) {
    module.def("watch_allocations", &watch_allocations);
    nb::class_<Guard>(module, "Guard")
        .def(nb::init<int, const nb::bytes&>())
        .def("changed", &Guard::changed)
        .def("close", &Guard::close);
}

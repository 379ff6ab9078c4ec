// Between NumPy arrays and the kernels' pointers.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <utility>
#include <vector>

#include "kernels/base.h"

namespace nb = nanobind;

namespace grayling {

// An array's memory, which the Python caller keeps alive.
template <class T>
struct View {
    T* data;
    i64 size;

    T& operator[](i64 at) const { return data[at]; }
    T* begin() const { return data; }
    T* end() const { return data + size; }
};

// `Item` is the array's own element type, where T is a row of several.
template <class T, class Item = T>
View<T> view(nb::handle array) {
    Py_buffer buffer;
    const int flags = PyBUF_C_CONTIGUOUS | (std::is_const_v<T> ? 0 : PyBUF_WRITABLE);
    if (PyObject_GetBuffer(array.ptr(), &buffer, flags)) throw nb::python_error();
    const View<T> result = {static_cast<T*>(buffer.buf), buffer.len / i64(sizeof(T))};
    const bool fits = buffer.itemsize == sizeof(Item);
    PyBuffer_Release(&buffer);
    if (!fits) throw nb::type_error("an array's items have the wrong size");
    return result;
}

template <class T>
void borrow(T*& pointer, nb::handle owner, const char* name) {
    pointer = const_cast<T*>(view<const T>(owner.attr(name)).data);
}

// Leaves new items as they are, where a vector would clear them.
template <class T>
struct Uncleared : std::allocator<T> {
    template <class Other>
    struct rebind {
        using other = Uncleared<Other>;
    };
    void construct(T*) {}
    void construct(T* place, const T& item) { *place = item; }
};

using Buffer = std::vector<u8, Uncleared<u8>>;

// Hands a vector to Python as bytes, to be viewed there with its dtype.
template <class T, class Allocator>
nb::object give(std::vector<T, Allocator>&& items) {
    using Items = std::vector<T, Allocator>;
    auto* held = new Items(std::move(items));
    held->reserve(1);  // NumPy wants an address even for no items
    nb::capsule owner(held, [](void* pointer) noexcept { delete static_cast<Items*>(pointer); });
    return nb::ndarray<nb::numpy, u8>(held->data(), {held->size() * sizeof(T)}, owner).cast();
}

}  // namespace grayling

#pragma once

// The type that suits a value, where nothing names one.

#include "values/value.hpp"

namespace chn {

// In a Dynamic: a map with text for keys is a JSON, and a list of integers and floats keeps each as it is.
TypePtr dynamic_type_of(const Value &value);

// In SQL: a map is a Map, and a list of integers and floats has floats.
TypePtr parameter_type_of(const Value &value);

// At a path of this JSON type, as the server tells it from a document's text: arrays are of Nullable
// elements, and text that reads as a date or a time is one.
TypePtr path_type_of(const Value &value, const Type &json);

} // namespace chn

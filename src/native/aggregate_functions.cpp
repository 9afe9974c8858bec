// The layout of each aggregate function's state, as a row of pieces:
//
//   8                     that many bytes
//   varuint, string       a VarUInt; a VarUInt length and its bytes
//   list(...)             a VarUInt count of what is inside; list16 and list64 count in a UInt16 and a UInt64
//   n=uint32, m=varuint   a number to remember, for times(n ...), times(m ...) and times(lesser ...)
//   optional(...)         a flag byte and, unless it is 0, what is inside; in nullable(...), if it is 0
//   tag(1: ..., 2|3: ...) a byte that chooses a case. Any other is an error
//   raw(T), slot(T)...    a piece that depends on a type; T and U are the first two arguments
//   given(word, ..., ...) the first row if a parameter is that word, and else the second
//
// aggregate_notation.cpp defines the words that depend on types and parameters.

#include "native/aggregate_layout.hpp"

#include <array>
#include <unordered_map>

namespace chn {
namespace {

using enum AggregateFunction::Trait;

constexpr auto aggregate_functions = std::to_array<AggregateFunction>({
    // Counts and sums
    {"count", has_default | has_no_flag | keeps_variants, "varuint"},
    {"sum", gives_scalar, "sum(T)"},
    {"sumWithOverflow groupBitAnd groupBitOr groupBitXor", gives_scalar, "raw(T)"},
    {"sumKahan", gives_scalar, "kahan_sum(T)"},
    {"sumCount", gives_tuple | has_no_flag | never_flagged, "sum(T) varuint"},
    {"avg", gives_scalar, "sum(T) varuint"},
    {"avgWeighted", gives_scalar, "8 weight_sum(U)"},
    {"deltaSum", has_default, "raw(T) raw(T) raw(T) 1"},
    {"deltaSumTimestamp", has_default, "raw(T) raw(T) raw(U) raw(T) raw(U) 1"},
    {"exponentialMovingAverage", gives_scalar, "16"},
    {"sumMappedArrays sumMapWithOverflow sumMapFiltered sumMapFilteredWithOverflow "
     "minMappedArrays maxMappedArrays",
     gives_tuple, "list(map_entry)", "list(widened_map_entry)"},

    // Single values
    {"min max", gives_argument, "slot(T)"},
    {"any anyLast", gives_argument | keeps_variant, "slot(T)"},
    {"anyHeavy", gives_argument | keeps_variant, "slot(T) 8"},
    {"singleValueOrNull", gives_array, "slot(T)"},
    {"any_respect_nulls anyLast_respect_nulls", keeps_nulls | keeps_variant, "tag(1|2: , 3: value(T))"},
    {"argMin argMax", gives_argument | keeps_variant, "slot(T) slot(U)"},
    {"argAndMin argAndMax", gives_tuple | keeps_variant, "slot(T) slot(U)"},
    {"nothing", gives_argument | keeps_variants, "1"},
    {"nothingNull", gives_array | keeps_variants, "1"},
    {"nothingUInt64", has_default | keeps_variants, "1"},
    {"aggThrow", keeps_variants, "1"},

    // Distinct values
    {"uniq", has_default | keeps_variants, "1 list(4)", "tag(0|2: 1 list(4), 1: 1 list(4) 1 list(8))"},
    {"uniqExact", has_default | keeps_variants, "list(exact_key)"},
    {"uniqHLL12", has_default | keeps_variants, "tag(0: list(hll_key), 1: 2650)"},
    {"uniqCombined", keeps_variants, "tag(1|2: list(combined_hash), 3: hll(combined_hash))"},
    {"uniqCombined64", keeps_variants, "tag(1|2: list(8), 3: hll(8))"},
    {"uniqUpTo", has_default | keeps_variants, "up_to(up_to_key)"},
    {"groupBitmap", gives_scalar, "bitmap(T)"},
    {"groupBitmapAnd groupBitmapOr groupBitmapXor", gives_scalar, "bitmap(element)", "1 bitmap(element)"},
    {"topK approx_top_k", gives_array | keeps_variant, "list(item(T) varuint varuint) list(varuint)"},
    {"topKWeighted approx_top_sum", gives_array | keeps_variant,
     "list(item(T) varuint varuint) list(varuint)"},
    {"entropy", keeps_variants, "list(entropy_key 8)"},
    {"distinctDynamicTypes distinctJSONPaths", gives_array, "list(string)"},
    {"distinctJSONPathsAndTypes", gives_array, "list(string list(string))"},

    // Collections
    {"groupArray groupUniqArray", gives_array | keeps_variant, "list(item(T))"},
    {"groupArrayLast", gives_array | keeps_variant, "list(item(T)) 8"},
    {"groupArraySample", gives_array | keeps_variant, "list(item(T)) 8 string"},
    {"groupArraySorted", gives_array, "list(sorted_item(T))"},
    {"groupArrayInsertAt", gives_array | keeps_variant, "list(nullable(value(T)))"},
    {"groupArrayIntersect", gives_array, "varuint list(number_or_string(element))"},
    {"groupArrayMovingSum", gives_array, "list(sum(T))"},
    {"groupArrayMovingAvg", gives_array, "list(moving_average(T))"},
    {"groupConcat", keeps_variant, "string with_limit(list(varuint varuint))"},
    {"groupFormat", keeps_variants, "varuint n=varuint columns"},
    {"groupNumericIndexedVector", gives_scalar,
     "n=uint32 m=uint32 nullable(bitmap(T)) times(n nullable(bitmap(T))) times(m nullable(bitmap(T)))"},
    {"mergedJSONPatch", gives_scalar, "list(string string sort_key(U))"},
    {"MVTEncode", gives_scalar, "tag(0: varuint string)"},
    {"sparkbar", gives_scalar, "raw(T) raw(T) raw(U) raw(U) list(raw(T) raw(U))"},
    {"histogram", gives_array, "16 list(16)"},
    {"estimateCompressionRatio", keeps_nulls | keeps_variants, "varuint varuint"},

    // Quantiles. Each also has a plural, which find_aggregate_function derives.
    {"quantile", gives_scalar, "n=uint64 m=uint64 string times(lesser raw(T))"},
    {"quantileDeterministic", gives_scalar, "n=uint64 8 times(n hashed_sample(T))",
     "n=uint64 8 times(n hashed_sample(T)) 1"},
    {"quantileExact quantileExactLow quantileExactHigh quantileExactExclusive quantileExactInclusive gini",
     gives_scalar, "list(raw(T))"},
    {"quantileExactWeighted quantileExactWeightedInterpolated quantileInterpolatedWeighted "
     "quantilePrometheusHistogram",
     gives_scalar, "list(raw(T) 8)"},
    {"quantileTDigest quantileTDigestWeighted", gives_scalar, "list(8)"},
    {"quantileBFloat16 quantileBFloat16Weighted", gives_scalar, "list(10)"},
    {"quantileTiming quantileTimingWeighted", gives_scalar, "tag(1: list16(2), 2: list64(2), 3: timings)"},
    {"quantileGK", gives_scalar, "24 list64(raw(T) 16)"},
    {"quantileDD", gives_scalar,
     "17 1 tag(4: list(varuint 8), 12: n=varuint varuint varuint times(n 8)) "
     "1 tag(4: list(varuint 8), 12: n=varuint varuint varuint times(n 8)) 9"},

    // Statistics
    {"varPop varSamp stddevPop stddevSamp", gives_scalar, "moments(3)"},
    {"skewPop skewSamp covarPop covarSamp", gives_scalar, "moments(4)"},
    {"kurtPop kurtSamp", gives_scalar, "moments(5)"},
    {"corr", gives_scalar, "moments(6)"},
    {"covarPopMatrix covarSampMatrix", gives_array, "each_pair(32)"},
    {"corrMatrix", gives_array, "each_pair(48)"},
    {"varPopStable varSampStable stddevPopStable stddevSampStable", gives_scalar, "varuint 16"},
    {"covarPopStable covarSampStable", gives_scalar, "varuint 24"},
    {"corrStable", gives_scalar, "varuint 40"},
    {"regr_count", has_default, "8"},
    {"regr_avgx regr_avgy regr_intercept regr_r2 regr_slope regr_sxx regr_sxy regr_syy", gives_scalar,
     "8 raw(T) raw(U) 40"},
    {"simpleLinearRegression", gives_tuple, "40"},
    {"studentTTest welchTTest", gives_tuple, "48"},
    {"studentTTestOneSample meanZTest", gives_tuple, "32"},
    {"analysisOfVariance", gives_tuple, "list(8) list(8) list(8)"},
    {"kolmogorovSmirnovTest mannWhitneyUTest", gives_tuple, "n=varuint m=varuint times(n 8) times(m 8)"},
    {"rankCorr", gives_scalar, "n=varuint m=varuint times(n 8) times(m 8)"},
    {"largestTriangleThreeBuckets", gives_array, "n=varuint m=varuint times(n 8) times(m 8)"},
    {"contingency cramersV cramersVBiasCorrected theilsU", keeps_variants, "8 list(16) list(16) list(24)"},
    {"categoricalInformationValue", gives_array | has_default, "each_argument(16)"},
    {"boundingRatio", gives_scalar, "nullable(32)"},
    {"stochasticLinearRegression stochasticLogisticRegression", gives_array,
     "8 list(8) 8 list(8) 8 given(SGD, , list(8) given(Momentum, , given(Nesterov, , list(8))))"},
    {"hierarchicalKMeans", gives_array, "varuint varuint list(4) string"},

    // Events and intervals
    {"retention", gives_array, "4"},
    {"sequenceMatch sequenceCount", gives_scalar, "1 list64(raw(T) 8)"},
    {"sequenceMatchEvents", gives_array, "1 list64(raw(T) 8)"},
    {"sequenceNextNode", has_default, "1 list(string 13)"},
    {"windowFunnel", gives_scalar, "1 list64(raw(T) 1 given(strict_once, 8, ))"},
    {"intervalLengthSum", has_no_flag, "1 list64(raw(T) raw(T))"},
    {"maxIntersections maxIntersectionsPosition", gives_scalar, "list(16)"},

    // Time series. Their states begin with a UInt16 version of their own.
    {"timeSeriesGroupArray", gives_array, "tag(1: 1 list64(sample))"},
    {"timeSeriesLastTwoSamples", gives_tuple, "tag(1: 1 list16(sample))"},
    {"timeSeriesAvgToGrid timeSeriesCountToGrid timeSeriesSumToGrid timeSeriesMinToGrid "
     "timeSeriesTimestampOfMinToGrid",
     gives_array, "tag(1|2: 1 8 list64(8 list64(sample)))"},
    {"timeSeriesMadToGrid timeSeriesStddevToGrid timeSeriesStdvarToGrid", gives_array,
     "tag(1: 1 8 list64(8 list64(sample)))"},
    {"timeSeriesChangesToGrid timeSeriesResetsToGrid timeSeriesDerivToGrid timeSeriesPredictLinearToGrid "
     "timeSeriesLinearRegressionToGrid",
     gives_array, "tag(2|3|4: 1 8 list64(8 list64(sample)))"},
    {"timeSeriesDeltaToGrid timeSeriesIncreaseToGrid timeSeriesRateToGrid", gives_array,
     "tag(3|4|5: 1 8 list64(8 list64(sample)))"},
    {"timeSeriesInstantDeltaToGrid timeSeriesInstantRateToGrid", gives_array,
     "tag(3|4|5: 1 8 list64(8 list16(sample)))"},
    {"timeSeriesLastToGrid timeSeriesTimestampOfLastToGrid timeSeriesResampleToGridWithStaleness",
     gives_array, "tag(3|4|5: 1 8 list64(8 optional(sample)))"},
    {"timeSeriesFirstToGrid timeSeriesTimestampOfFirstToGrid", gives_array,
     "tag(1: 1 8 list64(8 optional(sample)))"},
    {"timeSeriesMaxToGrid timeSeriesTimestampOfMaxToGrid", gives_array,
     "tag(1|2: 1 8 list64(8 optional(sample)))"},
    {"timeSeriesPresentToGrid", gives_array, "tag(2: 1 8 list64(16))"},
    {"timeSeriesQuantileToGrid", gives_array, "tag(2: 1 8 list64(8 list64(sample)) list64(8))"},
    {"timeSeriesTopKMasks timeSeriesBottomKMasks timeSeriesLimitKMasks", gives_array,
     "tag(1: optional(n=varuint times(n 8) times(n list(16))))"},
});

using FunctionsByName = std::unordered_map<std::string, AggregateFunction>;

FunctionsByName index_aggregate_functions() {
    constexpr std::string_view singular = "quantile";
    FunctionsByName index;
    for (const AggregateFunction &function : aggregate_functions) {
        for (std::string_view rest = function.names; !rest.empty();) {
            const std::string_view name = rest.substr(0, rest.find(' '));
            rest.remove_prefix(std::min(rest.size(), name.size() + 1));
            index.emplace(name, function);
            if (!name.starts_with(singular)) continue;
            AggregateFunction plural = function;
            // The server registers one of them without the default that the others have.
            plural.traits = name == "quantileBFloat16Weighted" ? gives_array : gives_array | has_default;
            index.emplace(std::string(name).insert(singular.size(), "s"), plural);
        }
    }
    return index;
}

} // namespace

const AggregateFunction *find_aggregate_function(std::string_view name) {
    static const FunctionsByName index = index_aggregate_functions();
    const auto found = index.find(std::string(name));
    return found == index.end() ? nullptr : &found->second;
}

} // namespace chn

// Boost.JSON's compiled part. On its own, it is built once.
#include <boost/json/src.hpp>

// Boost.JSON's compiled part. On its own, it is built once, and a program that links Boost.JSON
// itself does not get a second copy.
#include <boost/json/src.hpp>

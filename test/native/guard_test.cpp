// Each limit of the guard, from both sides. The figures are those of docs/reflex.md.
#include "guard/bounds.hpp"
#include "guard/check.hpp"
#include "guard/lead.hpp"
#include "guard/reshape.hpp"
#include "guard/rest.hpp"
#include "guard/watch.hpp"

int main() {
  using namespace pawl::test;
  bounds();
  leads();
  watching();
  checking();
  reshaping();
  resting();
}

// Windows work over the cm PML too.
// ranks: 2
// flags: --mca pml cm
#include "passive.h"

// A target serves its window in whichever call it waits or tests.
// ranks: 2
#include "passive.h"

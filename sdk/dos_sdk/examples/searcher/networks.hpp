// The trained networks. train.cpp writes their weights.
#pragma once

#include "estimate.hpp"

inline const Network NETWORKS[] = {
    {
#include "first_edition.weights"
    },
    {
#include "second_edition.weights"
    },
};

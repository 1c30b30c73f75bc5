/* What stays of this system under a plug-in's whole policy. */
#pragma once

#include "models/cluster/transfer_model.h"

extern const TransferModel pd_transfer_model;

#pragma once

#include "cluster/cluster.h"
#include "io/table_source.h"

namespace thresher {

/// The rows of the blocks, in order.
TableSourcePtr make_block_source(std::string name, std::vector<Field> fields,
                                 const std::vector<Block>& blocks);

}  // namespace thresher

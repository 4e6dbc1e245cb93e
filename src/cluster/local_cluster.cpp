#include "cluster/cluster.h"
#include "cluster/task.h"

namespace thresher {

namespace {

class LocalCluster final : public Cluster {
 public:
  explicit LocalCluster(size_t nodes) : nodes_(nodes, {.cpus = 2, .memory = size_t{1} << 40}) {}

  std::vector<Resources> nodes() override { return nodes_; }
  ObjectPtr put(Block block) override { return std::make_shared<Object>(Object{std::move(block)}); }

  std::vector<ObjectPtr> submit(const TaskOrder& order) override {
    std::vector<ObjectPtr> outputs;
    try {
      std::vector<Block> inputs;
      for (const ObjectPtr& input : order.inputs) inputs.push_back(read(input));
      for (Block& block : run_task(order.spec, inputs, order.functions, {}))
        outputs.push_back(put(std::move(block)));
    } catch (...) {
      outputs.assign(order.output_count, std::make_shared<Object>(Object{{}, std::current_exception()}));
    }
    return outputs;
  }

  std::optional<Block> get(const ObjectPtr& object, std::chrono::milliseconds /*timeout*/) override {
    return read(object);
  }
  void cancel(const ObjectPtr& /*output*/) override {}

 private:
  struct Object {
    Block block;
    std::exception_ptr error;
  };

  static Block read(const ObjectPtr& pointer) {
    const auto& object = *static_cast<const Object*>(pointer.get());
    if (object.error) std::rethrow_exception(object.error);
    return object.block;
  }

  std::vector<Resources> nodes_;
};

}  // namespace

std::shared_ptr<Cluster> make_local_cluster(size_t nodes) { return std::make_shared<LocalCluster>(nodes); }

}  // namespace thresher

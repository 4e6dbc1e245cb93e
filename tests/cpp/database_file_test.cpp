#include <fmt/format.h>
#include <gtest/gtest.h>

#include <sstream>
#include "api/session.h"
#include "simulated_disk.h"
#include "types/value_text.h"

namespace thresher {
namespace {

const bool kIsFullRun = std::getenv("THRESHER_TEST_FULL") != nullptr;

/// A session on a simulated disk.
class SimulatedProcess {
 public:
  explicit SimulatedProcess(const std::shared_ptr<SimulatedDisk>& disk, bool is_read_only = false)
      : session_(open(disk, is_read_only)) {}
  explicit SimulatedProcess(Medium medium)
      : SimulatedProcess(std::make_shared<SimulatedDisk>(std::move(medium)), true) {}

  /// The rows of the last statement, a line each.
  std::string run(const std::string& sql) {
    std::string text;
    for (const Statement& statement : parse_statements(sql)) {
      text.clear();
      for (const std::vector<Value>& row : boxed(session_.execute(statement))) {
        for (const Value& value : row) text += value_text(value) + (&value == &row.back() ? "\n" : " ");
      }
    }
    return text;
  }

  std::string digest_of(const std::string& table) {
    return run(fmt::format("SELECT '{0}', count(*), sum(hash(r::VARCHAR)) FROM {0} r", table));
  }

  std::string digest() {
    std::string text;
    std::istringstream tables(run("SHOW TABLES"));
    for (std::string table; tables >> table;) text += digest_of(table);
    return text;
  }

 private:
  static std::shared_ptr<Database> open(const std::shared_ptr<SimulatedDisk>& disk, bool is_read_only) {
    auto database = std::make_shared<Database>();
    database->set("threads", "1");
    database->set("debug_row_group_size", "500");
    database->set_default_catalog(database->open_catalog("db", {disk, is_read_only}));
    return database;
  }

  Session session_;
};

/// Each is one commit, or for CHECKPOINT a few that change no row.
const std::vector<std::string> kVariedCommits = {
    "CREATE TABLE a AS SELECT i, md5(i::VARCHAR) AS h, 'kind ' || i % 5 AS k FROM range(1200) r(i)",
    "CREATE TABLE b (n INTEGER, l INTEGER[])",
    "INSERT INTO b VALUES (1, [1, 2])",
    "UPDATE a SET k = 'kind 0', h = 'short' WHERE i = 7",
    "DELETE FROM a WHERE i % 100 = 3",
    "BEGIN; INSERT INTO b SELECT i, [i] FROM range(700) r(i); DELETE FROM a WHERE i < 400; COMMIT",
    "CREATE VIEW v AS SELECT sum(n) FROM b",
    ("CREATE TABLE wide AS SELECT i, repeat(md5(i::VARCHAR), 3) || sha256(i::VARCHAR) AS t "
     "FROM range(600) r(i)"),
    "UPDATE b SET n = n + 1",
    "CREATE OR REPLACE TABLE a AS SELECT hash(i) AS i FROM range(900) r(i)",
    "DROP TABLE wide",
    "CHECKPOINT",
    "INSERT INTO a VALUES (5)",
};
constexpr const char* kLaterCommit = "CREATE TABLE later AS SELECT hash(i) AS h FROM range(400) r(i)";

/// The digest after each number of commits.
const std::vector<std::string>& expected_digests() {
  static const std::vector<std::string> digests = [] {
    SimulatedProcess process(std::make_shared<SimulatedDisk>(Medium()));
    std::vector<std::string> all{""};
    for (const std::string& sql : kVariedCommits) {
      process.run(sql);
      all.push_back(process.digest());
    }
    return all;
  }();
  return digests;
}

/// The medium as it is before each step of some work, and after the last.
struct Moment {
  Medium medium;
  size_t acknowledged;
};

std::vector<Moment> record(const Medium& start, const std::vector<std::string>& commits) {
  std::vector<Moment> moments;
  size_t acknowledged = 0;
  const auto disk = std::make_shared<SimulatedDisk>(start);
  disk->before_step = [&](const Medium& medium) {
    moments.push_back({medium, acknowledged});
    return true;
  };
  {
    SimulatedProcess process(disk);
    for (const std::string& sql : commits) {
      process.run(sql);
      moments.push_back({disk->medium(), ++acknowledged});
    }
  }
  moments.push_back({disk->medium(), acknowledged});
  return moments;
}

/// Opens the file for writing, as recovery would, and checks that its tables are whole.
std::string recovered_digest(const Medium& medium) {
  SimulatedProcess process(std::make_shared<SimulatedDisk>(medium));
  EXPECT_EQ(process.run("FROM pragma_integrity_check() WHERE integrity_check LIKE 'table%'"), "");
  return process.digest();
}

::testing::AssertionResult is_acknowledged_or_next(const std::string& digest, size_t acknowledged) {
  const std::vector<std::string>& digests = expected_digests();
  if (digest == digests[acknowledged] || digest == digests[std::min(acknowledged + 1, digests.size() - 1)])
    return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << "after " << acknowledged << " commits the file has\n" << digest;
}

TEST(DatabaseFile, APowerCutLeavesTheLastCommitOrTheNext) {
  std::mt19937_64 random(1);
  const std::vector<Moment> moments = record({}, kVariedCommits);
  ASSERT_GT(moments.size(), 100);
  for (const auto& [medium, acknowledged] : moments) {
    for (int cut = 0; cut < (kIsFullRun ? 100 : 3); ++cut)
      ASSERT_TRUE(is_acknowledged_or_next(recovered_digest(medium.after_power_cut(random)), acknowledged));
  }
  EXPECT_EQ(recovered_digest(moments.back().medium.after_power_cut(random)), expected_digests().back());
}

/// What a process has once read after a crash stays, whenever the power fails during its first commit.
void expect_recovery_to_last(const Medium& crashed, size_t acknowledged, std::mt19937_64& random) {
  const auto disk = std::make_shared<SimulatedDisk>(crashed);
  const std::string before = SimulatedProcess(disk).digest();
  ASSERT_TRUE(is_acknowledged_or_next(before, acknowledged));
  const std::vector<Moment> moments = record(disk->medium(), {kLaterCommit});
  const std::string after = recovered_digest(moments.back().medium);
  ASSERT_NE(after, before);
  for (const auto& [medium, is_acknowledged] : moments) {
    const std::string digest = recovered_digest(medium.after_power_cut(random));
    ASSERT_TRUE(digest == after || (digest == before && is_acknowledged == 0)) << digest;
  }
}

TEST(DatabaseFile, APowerCutDuringRecoveryLosesNothing) {
  std::mt19937_64 random(2);
  for (const auto& [medium, acknowledged] : record({}, kVariedCommits)) {
    // The slots are where recovery has work to do.
    const bool writes_slot = !medium.unsynced.empty() && medium.unsynced.back().offset < 8192;
    if (!kIsFullRun && (!writes_slot || random() % 3 != 0)) continue;
    // A process that is killed leaves its writes in the cache.
    expect_recovery_to_last(medium, acknowledged, random);
    expect_recovery_to_last(medium.after_power_cut(random), acknowledged, random);
  }
}

TEST(DatabaseFile, AFailedWriteOrSyncLosesNothing) {
  std::mt19937_64 random(3);
  size_t retried = 0;
  size_t reopened = 0;
  for (size_t failing = 2, steps = SIZE_MAX; failing < steps; ++failing) {
    SCOPED_TRACE(failing);
    steps = 0;
    auto disk = std::make_shared<SimulatedDisk>(Medium());
    disk->before_step = [&](const Medium& /*medium*/) { return steps++ != failing; };
    std::optional<SimulatedProcess> process(disk);
    for (size_t done = 0; done < kVariedCommits.size();) {
      try {
        process->run(kVariedCommits[done]);
        ++done;
        continue;
      } catch (const Error& error) {
        ASSERT_EQ(error.kind(), ErrorKind::IO) << error.what();
        const std::string message = error.what();
        if (kVariedCommits[done].starts_with("BEGIN") && message.find("earlier write") != message.npos)
          process->run("ROLLBACK");
        ASSERT_TRUE(is_acknowledged_or_next(recovered_digest(disk->medium().after_power_cut(random)), done));
        if (message.find("again") == message.npos) {
          ASSERT_EQ(process->digest(), expected_digests()[done]);
          ++retried;
          continue;
        }
      }
      const std::string bytes = disk->medium().cached;
      EXPECT_THROW(process->run(kLaterCommit), Error);
      process.reset();
      ASSERT_TRUE(disk->medium().cached == bytes);
      disk = std::make_shared<SimulatedDisk>(disk->medium());
      process.emplace(disk);
      ++reopened;
      ASSERT_TRUE(is_acknowledged_or_next(process->digest(), done));
      done += process->digest() == expected_digests()[done] ? 0 : 1;
      steps = SIZE_MAX;
    }
    ASSERT_EQ(recovered_digest(disk->medium().after_power_cut(random)), expected_digests().back());
  }
  EXPECT_GT(retried, 20);
  EXPECT_GT(reopened, 20);
}

TEST(DatabaseFile, AFlippedBitCostsAtMostOneTable) {
  const auto disk = std::make_shared<SimulatedDisk>(Medium());
  const std::vector<std::string> tables{"a", "b", "t7"};
  std::vector<std::string> digests;
  {
    SimulatedProcess process(disk);
    for (size_t i = 0; i < 6; ++i) process.run(kVariedCommits[i]);
    // So many that the catalog has extents of its own.
    std::string more = "BEGIN;";
    for (int i = 0; i < 40; ++i) more += fmt::format("CREATE TABLE t{0} AS SELECT {0} AS n;", i);
    process.run(more + "COMMIT");
    for (const std::string& table : tables) digests.push_back(process.digest_of(table));
  }
  const std::string whole = disk->medium().cached;
  std::mt19937_64 random(4);
  size_t damaged_tables = 0;
  for (int flip = 0; flip < (kIsFullRun ? 30'000 : 400); ++flip) {
    std::string bytes = whole;
    size_t place = flip % 8 == 0 ? random() % 2 * 4096 + random() % 80 : random() % bytes.size();
    while (flip % 8 != 0 && bytes[place] == 0) place = random() % bytes.size();
    bytes[place] = static_cast<char>(bytes[place] ^ 1 << random() % 8);
    SCOPED_TRACE(place);
    SimulatedProcess process(Medium::holding(bytes));
    const std::string report = process.run("PRAGMA integrity_check");
    size_t failures = 0;
    for (size_t i = 0; i < tables.size(); ++i) {
      try {
        ASSERT_EQ(process.digest_of(tables[i]), digests[i]);
      } catch (const Error& error) {
        ASSERT_EQ(error.kind(), ErrorKind::IO);
        const std::string quoted = fmt::format("\"{}\"", tables[i]);
        ASSERT_NE(std::string(error.what()).find("The table " + quoted), std::string::npos) << error.what();
        ASSERT_NE(report.find(quoted), std::string::npos) << report;
        ++failures;
      }
    }
    ASSERT_LE(failures, 1);
    damaged_tables += failures;
  }
  EXPECT_GT(damaged_tables, 50);
}

TEST(DatabaseFile, WritingBesideADamagedTableLeavesItsBytes) {
  const auto disk = std::make_shared<SimulatedDisk>(Medium());
  SimulatedProcess(disk).run(kVariedCommits[0]);
  const std::string whole = disk->medium().cached;
  for (size_t block = 8192; block < whole.size(); block += 4096) {
    std::string bytes = whole;
    bytes[block + 8] ^= 1;
    const auto damaged = std::make_shared<SimulatedDisk>(Medium::holding(bytes));
    SimulatedProcess(damaged).run(kLaterCommit);
    bytes = damaged->medium().cached;
    bytes[block + 8] = whole[block + 8];
    EXPECT_EQ(SimulatedProcess(Medium::holding(bytes)).digest_of("a"), expected_digests()[1]) << block;
    EXPECT_EQ(SimulatedProcess(damaged).run("DROP TABLE a; CHECKPOINT; PRAGMA integrity_check"), "ok\n");
  }
}

}  // namespace
}  // namespace thresher

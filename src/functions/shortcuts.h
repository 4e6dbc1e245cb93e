#pragma once

namespace thresher {

/// Whether functions and expressions on this thread may take their shortcuts: quicker paths for common
/// values, which a general path handles too. It is cheap enough to ask once for a batch, not for each row.
bool takes_shortcuts();

/// Applies the setting `debug_function_shortcuts` to its thread for as long as it lives.
class ShortcutScope {
 public:
  explicit ShortcutScope(bool are_taken);
  ~ShortcutScope();
  ShortcutScope(const ShortcutScope&) = delete;
  ShortcutScope& operator=(const ShortcutScope&) = delete;

 private:
  bool outer_;
};

}  // namespace thresher

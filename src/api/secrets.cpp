#include "api/secrets.h"

#include "base/error.h"
#include "base/names.h"
#include "types/value_text.h"

namespace thresher {

namespace {

std::string secret_text(const syntax::Expression& value, const Parameters& parameters) {
  const auto* parameter = value.as<syntax::Parameter>();
  if (parameter == nullptr) return value.as<syntax::Literal>()->text;
  const auto given = parameters.find(parameter->name);
  if (given == parameters.end())
    fail_at(value.offset, ErrorKind::InvalidInput, "No value is given for the parameter ${}",
            parameter->name);
  return given->second.is_null() ? "" : value_text(given->second);
}

}  // namespace

std::vector<Secret> Secrets::all() const {
  std::vector<Secret> secrets;
  const std::lock_guard lock(mutex_);
  for (const auto& [name, secret] : by_name_) secrets.push_back(secret);
  return secrets;
}

void Secrets::add(Secret secret, syntax::OnConflict on_conflict) {
  const std::lock_guard lock(mutex_);
  const auto [place, is_new] = by_name_.try_emplace(fold_case(secret.name));
  if (!is_new && on_conflict == syntax::OnConflict::Fail)
    fail(ErrorKind::Catalog, "There is a secret named \"{}\" already. Use CREATE OR REPLACE SECRET",
         secret.name);
  if (is_new || on_conflict == syntax::OnConflict::Replace) place->second = std::move(secret);
}

void Secrets::remove(const std::string& name, bool if_exists) {
  const std::lock_guard lock(mutex_);
  if (by_name_.erase(fold_case(name)) == 0 && !if_exists)
    fail(ErrorKind::Catalog, "There is no secret named \"{}\"", name);
}

SecretOptions bind_single_options(std::span<const syntax::SecretOption> options,
                                  const Parameters& parameters) {
  SecretOptions texts;
  for (const auto& [name, values] : options) {
    if (values.size() > 1 || !texts.emplace(name.text, secret_text(*values[0], parameters)).second)
      fail_at(name.offset, ErrorKind::InvalidInput, "The option {} takes one value", upper_case(name.text));
  }
  return texts;
}

Secret bind_secret(const syntax::CreateSecret& create, const Parameters& parameters) {
  std::vector<std::string> scope;
  SecretOptions options;
  HttpHeaders headers;
  for (const auto& [name, values] : create.options) {
    std::vector<std::string> texts;
    for (const syntax::ExpressionPtr& value : values) texts.push_back(secret_text(*value, parameters));
    if (name.text == "scope") {
      scope.insert(scope.end(), texts.begin(), texts.end());
    } else if (name.text == "extra_http_headers") {
      if (texts.size() % 2 != 0)
        fail_at(name.offset, ErrorKind::InvalidInput, "EXTRA_HTTP_HEADERS takes MAP {{'name': 'value'}}");
      for (size_t i = 0; i < texts.size(); i += 2) headers[texts[i]] = texts[i + 1];
    } else if (texts.size() > 1 || !options.emplace(name.text, texts[0]).second) {
      fail_at(name.offset, ErrorKind::InvalidInput, "The option {} takes one value", upper_case(name.text));
    }
  }
  return Secret::make(create.name.text, std::move(scope), std::move(options), std::move(headers));
}

}  // namespace thresher

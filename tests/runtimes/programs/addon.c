// An addon with a function that allocates on V8's heap, and two that call no such function by name.
typedef struct Env *Env;
typedef struct Value *Value;

int napi_create_object(Env env, Value *result);
int napi_get_undefined(Env env, Value *result);
void napi_fatal_error(const char *place, unsigned long place_length, const char *message, unsigned long length);

__attribute__((noinline)) static Value make_object(Env env) {
  Value result;
  napi_create_object(env, &result);
  return result;
}

Value addon_allocates(Env env) { return make_object(env); }

Value addon_is_safe(Env env, void (*callback)(void)) {
  Value result;
  if (napi_get_undefined(env, &result) != 0) napi_fatal_error("addon", 5, "failed", 6);
  callback();
  return result;
}

void addon_passes_on(void (*callback)(void)) { callback(); }

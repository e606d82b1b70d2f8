/* Usage: threaded-php SERVER_API THREADS REQUESTS REQUESTS_PER_THREAD SCRIPT
 * Starts PHP once, and runs the script on several threads at a time, as FrankenPHP and Apache do.
 * A thread that has served its share is replaced while the others go on. */

#include <sapi/embed/php_embed.h>
#include <pthread.h>

static long requests, requests_per_thread;
static const char *script;

struct place {
	pthread_t keeper;
	long number, served;
};

static void serve(struct place *place)
{
	SG(options) |= SAPI_OPTION_NO_CHDIR;
	if (php_request_startup() == FAILURE) {
		exit(1);
	}
	SG(headers_sent) = SG(request_info).no_headers = 1;
	zend_register_long_constant(ZEND_STRL("THREAD"), place->number, 0, PHP_USER_CONSTANT);
	zend_register_long_constant(ZEND_STRL("REQUEST"), place->served, 0, PHP_USER_CONSTANT);
	zend_first_try {
		zend_file_handle file;
		zend_stream_init_filename(&file, script);
		php_execute_script(&file);
		zend_destroy_file_handle(&file);
	} zend_end_try();
	php_request_shutdown(NULL);
}

static void *run_thread(void *argument)
{
	struct place *place = argument;
	ts_resource(0);
	/* PHP 8.2 leaves what it knows of the locale uninitialised in a new thread. */
	zend_update_current_locale();
	do {
		serve(place);
	} while (++place->served < requests && place->served % requests_per_thread != 0);
	ts_free_thread();
	return NULL;
}

static void *keep_filled(void *argument)
{
	struct place *place = argument;
	while (place->served < requests) {
		pthread_t thread;
		if (pthread_create(&thread, NULL, run_thread, place) != 0) {
			exit(1);
		}
		pthread_join(thread, NULL);
	}
	return NULL;
}

int main(int count, char **arguments)
{
	long threads = atol(arguments[2]);
	struct place places[threads];
	php_embed_module.name = arguments[1];
	requests = atol(arguments[3]);
	requests_per_thread = atol(arguments[4]);
	script = arguments[5];
	if (php_embed_init(0, NULL) == FAILURE) {
		return 1;
	}
	/* The main thread serves nothing, but the start has opened a request and the shutdown closes one. */
	php_request_shutdown(NULL);
	for (long at = 0; at < threads; at++) {
		places[at] = (struct place) { .number = at };
		if (pthread_create(&places[at].keeper, NULL, keep_filled, &places[at]) != 0) {
			return 1;
		}
	}
	for (long at = 0; at < threads; at++) {
		pthread_join(places[at].keeper, NULL);
	}
	php_request_startup();
	php_embed_shutdown();
	return 0;
}

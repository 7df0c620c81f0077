project('counter', 'c')
threads = dependency('threads')

counter = shared_library('counter', 'counter.c', dependencies: threads)
selftest = executable('selftest', 'selftest.c', link_with: counter, dependencies: threads)
test('selftest', selftest)

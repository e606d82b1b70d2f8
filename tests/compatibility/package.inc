<?php

// Makes every class of the package loadable. Debian has no Hyperf, so the types that they extend are empty here.

namespace {
    require_once __DIR__ . '/../frameworks/libraries.inc';
}

namespace Hyperf\Cache\Driver {
    interface DriverInterface {}
}

namespace Hyperf\Di\Annotation {
    abstract class AbstractAnnotation {}
}

namespace Hyperf\Di\Aop {
    abstract class AbstractAspect {}
}

namespace Hyperf\Event\Contract {
    interface ListenerInterface {}
}

namespace Hyperf\Process {
    abstract class AbstractProcess {}
}
